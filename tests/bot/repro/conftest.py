import pytest

from bot.store.database import open_database
from bot.triage.knowledge import Knowledge
from tests.bot.repro.edition import edition_lab


@pytest.fixture(scope="session")
def knowledge(tmp_path_factory):
    """Of no issue at all."""
    with open_database(f"sqlite:///{tmp_path_factory.mktemp('knowledge') / 'db'}") as db:
        yield Knowledge(db)


@pytest.fixture
def stub():
    return edition_lab()
