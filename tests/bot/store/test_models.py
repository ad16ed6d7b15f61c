import random

from bot.store.database import open_database
from bot.store.results import models
from bot.store.tracker.issues import save_threads
from bot.store.tracker.repositories import delete_repository
from tests.invented_history import REPO, invented
from tests.postgres import database_url, postgres_server, postgres_url  # noqa: F401


def test_a_model_of_several_parts_is_saved_replaced_and_deleted(database_url):  # noqa: F811
    data = random.Random(0).randbytes(17 << 20)
    with open_database(database_url) as db:
        first = models.save_model(db, REPO, "index", data)
        assert models.load_model(db, REPO, "index") == data
        second = models.save_model(db, REPO, "index", b"small", {"issues": 3})
        assert models.freshness(db, REPO).stamps["index"] == second != first
        assert models.load_model(db, REPO, "index") == b"small"
        assert models.load_summary(db, REPO, "index").facts == {"issues": 3}
        save_threads(db, invented(3))
        assert "stale" in models.labels_in_use(db, REPO)
        delete_repository(db, REPO)
        assert models.load_model(db, REPO, "index") == b""
