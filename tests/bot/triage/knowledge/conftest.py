import pytest

from bot.store.database import open_database


@pytest.fixture
def db(tmp_path):
    with open_database(f"sqlite:///{tmp_path / 'reprobot.db'}") as opened:
        yield opened
