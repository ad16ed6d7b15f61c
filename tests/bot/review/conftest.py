from tests.bot.repro.commits.conftest import history, stub, triage_on
from tests.bot.repro.conftest import knowledge

__all__ = ["history", "knowledge", "stub", "triage_on"]
