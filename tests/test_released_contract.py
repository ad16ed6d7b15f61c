"""A program written against version 0.1.0 still works, on a database that 0.1.0 wrote."""

import inspect
import json
import pkgutil

import pytest

from bot.config import Config
from bot.repro.evidence import Evidence
from bot.settings import Settings
from bot.store.database import open_database
from bot.triage.assess import assess
from bot.triage.compose import compose
from bot.triage.knowledge import Knowledge
from bot.triage.values import Project, Triage
from classifiers.thread import Comment, Thread
from tests.bot.jobs.test_released_decisions import ROWS, upgraded

# As 0.1.0 had them: "=" marks a default, and "*" starts the keyword-only ones. None is a property.
RELEASED = {
    "bot.triage.assess:assess": "thread project knowledge * fetch_code= also_on=",
    "bot.repro.reproduce:reproduce": "request lab checkout= progress=",
    "bot.triage.compose:compose": "assessment evidence * release=",
    "classifiers.thread:Thread": "repo number title body= author= comments= labels= issue_type= "
    "state= state_reason= author_association= created_at= "
    "updated_at= closed_at= duplicate_of= locked= labels_as_of= "
    "fix= unstated=",
    "classifiers.thread:Thread.reporter_posts": None,
    "classifiers.thread:Thread.digest": None,
    "classifiers.thread:Comment": "body author= id= created_at= author_association= thumbs_up= "
    "url= reactions_stated=",
    "classifiers.thread:Comment.by_bot": None,
    "bot.triage.values:Project": "config= labels= rule_files=",
    "bot.triage.values:Assessment": "repo number title thread_digest config kind report labels= "
    "repository_labels= waiting_label= related= missing= "
    "known_error= request= problems=",
    "bot.triage.values:Triage": "assessment evidence labels comment held=",
    "bot.triage.knowledge:Knowledge": "db",
    "bot.triage.knowledge:Knowledge.kind": "thread report",
    "bot.triage.knowledge:Knowledge.labels": "thread report kind known_error project",
    "bot.triage.knowledge:Knowledge.repository_labels": "repo project",
    "bot.triage.knowledge:Knowledge.related": "thread report known_error rulebook project",
    "bot.triage.knowledge:Knowledge.past_fixes": "thread report related",
    "bot.triage.knowledge:Knowledge.notes": "repo project=",
    "bot.repro.request:Request": "report text= known_error= suggestions= allow= trust_packaging="
    " limits= bisect= try_fixes= nightly= also_on=",
    "bot.repro.request:Request.digest": None,
    "bot.repro.evidence:Evidence": (
        "verdict reason= obstacle= package= version= * python= error= printed= script= arguments= "
        "variables= used_checkout= repairs= notes= guessed= stand_in= latest= latest_version= "
        "fixed_in= broke_in= last_reproducing= last_working= pins_at_fault= flaky= pins= example= "
        "example_script= fixes= runs="
    ),
    "bot.repro.evidence:Evidence.api_removed": None,
    "bot.repro.evidence:Evidence.run_for": "purpose",
    "bot.repro.lab:Lab": "cache=",
    "bot.repro.lab:Lab.check": "",
    "bot.repro.lab:Lab.releases": "package",
    "bot.repro.lab:Lab.release_date": "package version",
    "bot.repro.lab:Lab.resolve": "package reported",
    "bot.repro.lab:Lab.nightly": "distribution",
    "bot.repro.lab:Lab.environment": "spec progress=",
    "bot.repro.lab:Lab.run": "environment program limits",
    "bot.repro.lab:Lab.warm": "environment limits preload=",
    "bot.repro.lab:Lab.health": "",
    "bot.config:Config": "* package= shadow= upstreams= stages= labels= ask= run= skip= sweep=",
    "bot.settings:Settings": "home database_url app= api_url= token= public_url= "
    "allowed_accounts= allowed_packages= metrics_token= limits=",
    "bot.settings:Settings.from_environment": "environment=",
    "bot.settings:Settings.web_url": None,
    "bot.settings:Settings.allows": "account",
    "bot.settings:Settings.permits": "package",
    "bot.settings:Settings.cap": "config",
    "bot.store.database:open_database": "url",
    "bot.resources:resource": "name",
}


@pytest.mark.parametrize(("name", "arguments"), RELEASED.items(), ids=RELEASED)
def test_a_released_name_takes_the_arguments_that_it_took(name, arguments):
    found = pkgutil.resolve_name(name)
    if arguments is None:
        assert isinstance(found, property)
        return
    signature = inspect.signature(found)
    positional, _, keywords = (part.split() for part in arguments.partition("*"))
    if "self" in signature.parameters:
        positional.insert(0, "self")
    names = [word.rstrip("=") for word in positional]
    by_keyword = {word.rstrip("="): None for word in keywords}
    in_order = signature.bind(*names, **by_keyword).arguments
    assert [in_order[each] for each in names] == names
    signature.bind(**{word: None for word in (*positional, *keywords) if not word.endswith("=")})


def test_a_released_program_triages_on_a_released_database(tmp_path):
    rows = json.loads(ROWS.read_text())
    settings = Settings.from_environment({"REPROBOT_HOME": str(tmp_path)})
    upgraded(settings.database_url, rows).close()
    old = json.loads(rows["issue_documents"][1]["document"])
    repo = rows["repositories"][0]["repo"]
    thread = Thread(repo, 99, old["title"], old["body"], "theo", (Comment("Same here.", "maya"),))

    with open_database(settings.database_url) as db:
        assessment = assess(thread, Project(Config(package="pyyaml")), Knowledge(db))
    evidence = Evidence("reproduced", "it raised the reported error", None, "pyyaml", "6.0.1")
    assert compose(assessment, evidence).held  # its text speaks of a vulnerability
    triage = compose(assessment, evidence, release=True)

    assert (assessment.repo, assessment.number, assessment.kind) == (repo, 99, "bug")
    assert assessment.request.report.snippet
    assert {problem.stage for problem in assessment.problems} <= {"labels"}  # it was never trained
    assert old["number"] in [link.number for link in assessment.related]
    assert triage.comment.startswith("**Reproduced** on pyyaml 6.0.1")
    assert not Triage(assessment, evidence, triage.labels, triage.comment).held
