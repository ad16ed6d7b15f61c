"""The first step: everything that can be said of a thread without running it."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from bot.config import Config
from bot.errors import ReprobotError
from bot.repro.request import Request
from bot.repro.runs import Limits
from bot.triage.knowledge import Knowledge
from bot.triage.owners import with_owner
from bot.triage.rulebook import load_rulebook
from bot.triage.unknown_version import Published, with_real_version
from bot.triage.values import Assessment, Problem, Project, Unasked
from bot.triage.workflow_labels import waiting_label
from classifiers.missing import missing_details
from classifiers.needless import needless_details
from classifiers.purpose import purpose_of
from classifiers.reading.code.fragments import others_code
from classifiers.reading.code.syntax import imported_modules
from classifiers.reading.distributions import distribution_called
from classifiers.reading.findings import CodeLink, Kind
from classifiers.reading.report import Report, read_report
from classifiers.reading.suggestion import Suggestion
from classifiers.signatures.known_error import KnownError
from classifiers.thread import Thread

log = logging.getLogger(__name__)

FetchCode = Callable[[Sequence[CodeLink]], tuple[str, ...]]
T = TypeVar("T")

_REQUEST_TEXT = 70_000


def assess(
    thread: Thread,
    project: Project,
    knowledge: Knowledge,
    *,
    fetch_code: FetchCode | None = None,
    also_on: tuple[str, ...] = (),
    published: Published | None = None,
) -> Assessment:
    """Reads, labels and links a thread. `published` lists a package's versions on the index."""
    config, stage = project.config, _Stages()
    report, linked = read_report(thread, config.package), tuple[str, ...]()
    if fetch_code and config.stages.run and _wants_linked_code(report):
        links = report.code_links
        if linked := stage("run", lambda: fetch_code(links)):
            report = read_report(thread, config.package, linked)
    rulebook = load_rulebook(project.rule_files)
    guess: Kind = report.stated_kind or ("bug" if report.error else "other")
    [kind] = stage("labels", lambda: (knowledge.kind(thread, report),)) or (guess,)
    unknown = None
    if published and config.stages.run and kind == "bug":
        checked = stage("run", lambda: (with_real_version(thread, report, published),))
        [(report, unknown)] = checked or [(report, None)]
    known = rulebook.match(thread, report) if kind != "feature" else None
    names = stage("labels", lambda: knowledge.repository_labels(thread.repo, project))
    labels = stage("labels", lambda: knowledge.labels(thread, report, kind, known, project))
    related = stage("related", lambda: knowledge.related(thread, report, known, rulebook, project))
    held_links = stage("related", lambda: knowledge.held_links(thread, report, known, rulebook))
    request = _request(thread, report, linked, kind, known, config) if config.stages.run else None
    if request:
        past = stage("fixes", lambda: knowledge.past_fixes(thread, report, related))
        for proven in stage("fixes", lambda: (knowledge.worth_trying(thread, report, related),)):
            past = (*proven.fixes, *past)
            request = replace(request, related_commits=proven.commits)
        suggestions = (*report.suggestions, *past, *_from_rule(known))
        request = replace(request, suggestions=suggestions, also_on=also_on)
    missing = missing_details(kind, report, known) if config.stages.ask else ()
    [habitual] = stage("labels", lambda: (knowledge.leaves_alone(thread, labels),)) or (False,)
    notes = stage("labels", lambda: knowledge.notes(thread.repo, project))
    [sure] = stage("labels", lambda: (knowledge.is_sure_of(kind, thread, labels, config),)) or (
        False,
    )
    assessment = Assessment(
        repo=thread.repo,
        number=thread.number,
        title=thread.title,
        thread_digest=thread.digest,
        config=config,
        kind=kind,
        report=report,
        labels=labels,
        repository_labels=names,
        waiting_label=waiting_label(config, names),
        related=related,
        missing=tuple(detail for detail in missing if detail in config.ask.details),
        known_error=known,
        request=request,
        problems=(*stage.problems, *notes, *(Problem("rules", e) for e in rulebook.errors)),
        unknown_version=unknown,
        unasked=_why_not_ask(thread, report, config) or ("habit" if habitual else None),
        needless=needless_details(thread, report, known) if missing else (),
        sure_of_kind=sure,
        held_links=held_links,
    )
    return with_owner(assessment, None, project.codeowners)


class _Stages:
    """Each stage fails alone: its error becomes a problem for the maintainer to see."""

    def __init__(self) -> None:
        self.problems: list[Problem] = []

    def __call__(self, stage: str, work: Callable[[], tuple[T, ...]]) -> tuple[T, ...]:
        try:
            return work()
        except Exception as error:
            known = isinstance(error, ReprobotError)
            reason = str(error) if known else f"{type(error).__name__}: {error}"
            level = logging.INFO if known else logging.ERROR
            log.log(level, "the %s stage failed: %s", stage, reason, exc_info=True)
            self.problems.append(Problem(stage, reason))
            return ()


def _why_not_ask(thread: Thread, report: Report, config: Config) -> Unasked | None:
    if (purpose := purpose_of(thread, report)) != "report":
        return purpose
    # The App goes by the author's role too; this serves where GitHub can't be asked.
    insider = thread.author_association in ("OWNER", "MEMBER", "COLLABORATOR")
    return "insider" if insider and not config.ask.maintainers else None


def _wants_linked_code(report: Report) -> bool:
    snippet = report.snippet
    stands_alone = snippet and not snippet.flaw and imported_modules(snippet.code)
    return not stands_alone and any(link.kind != "drive" for link in report.code_links)


def _request(
    thread: Thread,
    report: Report,
    linked: tuple[str, ...],
    kind: Kind,
    known: KnownError | None,
    config: Config,
) -> Request | None:
    shows_failure = report.error or (kind != "feature" and not report.stated_kind)
    snippet = report.snippet if kind == "bug" or (kind != "docs" and shows_failure) else None
    # A repository's name is its maintainer's word, where the report gives a version of it.
    own = distribution_called(thread.repo.rpartition("/")[2])
    is_named = config.run.packaging and own in report.versions
    vouched = (config.package, config.run.nightly, own if is_named else None)
    request = Request(
        report=replace(report, snippet=snippet, suggestions=(), cited_issues=()),
        text=f"{thread.title}\n{thread.body}"[:_REQUEST_TEXT],
        known_error=known,
        allow=tuple(dict.fromkeys((*config.run.allow, *filter(None, vouched)))),
        trust_packaging=config.run.packaging,
        limits=Limits(config.run.seconds, config.run.memory_mb),
        bisect=config.stages.bisect,
        try_fixes=config.stages.fixes,
        nightly=config.run.nightly,
        nightly_index=config.run.nightly_index,
        replies=tuple(post[:_REQUEST_TEXT] for post in thread.reporter_posts[1:8] if "```" in post),
        linked=tuple(code[:_REQUEST_TEXT] for code in linked),
        others=others_code(thread) if kind == "bug" and report.package else (),
        reads_posts=kind == "bug" or snippet is not None,
        created_at=None if report.package in report.versions else thread.created_at,
        profile=config.profile,
        budget_seconds=config.run.budget,
        only_if_gone=kind != "bug",
    )
    is_for_model = config.model.enabled and kind == "bug" and report.error and report.package
    return request if (known and known.example) or is_for_model or request.has_code else None


def _from_rule(known: KnownError | None) -> list[Suggestion]:
    """The parts of a rule's fix that can be tried on anybody's code."""
    found = [Suggestion("rule", rewrites=known.rewrites)] if known and known.rewrites else []
    example = known.example if known else None
    if example and (example.fixed_requirements or example.fixed_variables):
        pins, variables = example.fixed_requirements, example.fixed_variables
        found.append(Suggestion("rule", requirements=pins, variables=variables))
    return found
