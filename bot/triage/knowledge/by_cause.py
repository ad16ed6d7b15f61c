"""Links by what the runs showed, and finds what is worth trying from issues that were run."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from bot.store.core import Database
from bot.store.results import causes
from bot.store.results.models import headlines
from bot.triage.causes import Cause, compare, read_causes
from classifiers.duplicates.link import Link, best_links
from classifiers.reading.report import Report
from classifiers.reading.suggestion import Suggestion
from classifiers.signatures.places import call_of
from classifiers.thread import Thread

_MOST_FIXES = 3
_MOST_COMMITS = 2
_VERIFIED_SUPPORT = 1000  # ahead of any number of thumbs-up
_SCORES = {"duplicate": 0.99, "related": 0.8, "candidate": 0.0}
_NEWEST = 2**62


@dataclass(frozen=True)
class WorthTrying:
    fixes: tuple[Suggestion, ...]
    commits: tuple[str, ...]


def worth_trying(
    db: Database, thread: Thread, report: Report, related: Sequence[Link]
) -> WorthTrying:
    """A change to the library is tried from any near issue, as passing with it proves the link.

    A change to somebody's own code is tried only from an issue that evidence already links.
    """
    known = _causes_of(db, related)
    if call := report.error and call_of(report.error):
        place = {"place": str(call.raised)}
        found = causes.causes_sharing(db, thread.repo, place, thread.number or _NEWEST)
        known |= {(thread.repo, number): cause for number, cause in read_causes(found).items()}
    known = {issue: cause for issue, cause in known.items() if cause.package == report.package}
    linked = {(link.repo, link.number) for link in related if link.rests_on_evidence}
    fixes = [
        replace(
            fix.suggestion,
            source="related",
            repo=repo,
            number=number,
            support=_VERIFIED_SUPPORT,
            by_reporter=False,
            url=None,
        )
        for (repo, number), cause in known.items()
        for fix in cause.fixes[:1]
        if fix.in_library or (repo, number) in linked
    ]
    commits = dict.fromkeys(cause.fixed_by for cause in known.values() if cause.fixed_by)
    return WorthTrying(tuple(fixes[:_MOST_FIXES]), tuple(commits)[:_MOST_COMMITS])


def linked_by_cause(
    db: Database,
    issue: tuple[str, int | None],
    ours: Cause,
    related: Sequence[Link],
    unwanted: Collection[tuple[str, int]],
) -> tuple[Link, ...]:
    """`related`, with what runs confirm or refute. A maintainer's word stands either way."""
    repo, number = issue
    keys = {key: getattr(ours, key) for key in causes.KEYS if key != "place"}
    sharing = read_causes(causes.causes_sharing(db, repo, keys, number or _NEWEST))
    known = {(repo, n): cause for n, cause in sharing.items()} | _causes_of(db, related)
    links = {(link.repo, link.number): link for link in related}
    titles = headlines(db, repo, sharing)
    for other, theirs in known.items():
        link, finding = links.get(other), compare(ours, theirs)
        if finding is None or other in unwanted or (link and link.by_maintainer):
            continue
        relation, basis, why = finding
        if link is None and relation != "candidate" and other[1] in titles:
            link = Link(*other, 0, relation, why, *titles[other[1]])
        if link:
            links[other] = replace(
                link,
                score=_SCORES[relation] + link.score / 100,
                relation=relation,
                why=why,
                basis=basis,
                possible_regression=False,
            )
    return best_links(list(links.values()))


def _causes_of(db: Database, links: Sequence[Link]) -> dict[tuple[str, int], Cause]:
    """In the order of the links."""
    numbers = defaultdict(list)
    for link in links:
        numbers[link.repo].append(link.number)
    found = {repo: read_causes(causes.causes_of(db, repo, each)) for repo, each in numbers.items()}
    return {(k.repo, k.number): found[k.repo][k.number] for k in links if k.number in found[k.repo]}
