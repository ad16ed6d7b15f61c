"""The errors that a repository's issues report again and again, by error, place and cause."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from bot.history.error_reports import ErrorReport, History, ShownError, error_history, short_key
from bot.history.trends import Trends, trends_of
from bot.store.core import Database
from bot.store.decisions.error_groups import get_moves
from bot.store.decisions.holds import held_numbers
from bot.triage.causes import Cause, stored_causes
from bot.triage.records import stored_project
from bot.triage.rulebook import Rulebook, load_rulebook
from classifiers.signatures.fingerprint import MASK
from classifiers.signatures.headline import headline_of
from classifiers.signatures.rule import Rule


@dataclass(frozen=True)
class Member:
    """An issue, under the one of its errors that it is counted for."""

    report: ErrorReport
    error: ShownError
    cause: str  # in words; empty where none is known
    found: Cause | None  # by runs

    @property
    def number(self) -> int:
        return self.report.number

    def part_key(self, level: str) -> str:
        """Names the reports, now and later, that share this one's place, cause or wording."""
        text = {"place": self.error.place, "cause": self.cause, "wording": self.error.signature}
        return f"{level}-{self.error.key}-{short_key(text[level])}"


@dataclass(frozen=True)
class Part:
    name: str
    members: tuple[Member, ...]  # newest first

    @property
    def key(self) -> str:
        return short_key(self.name)

    @property
    def count(self) -> int:
        return len(self.members)

    @property
    def numbers(self) -> tuple[int, ...]:
        return tuple(member.number for member in self.members)

    @property
    def open_count(self) -> int:
        return sum(member.report.resolution == "open" for member in self.members)

    @property
    def versions(self) -> tuple[tuple[str, int], ...]:
        """Commonest first, as are the other counts."""
        return _tally(member.report.version for member in self.members)

    @property
    def resolutions(self) -> tuple[tuple[str, int], ...]:
        return _tally(m.report.resolution for m in self.members if m.report.resolution != "open")

    @cached_property
    def places(self) -> tuple["Part", ...]:
        return _parts(self.members, lambda member: member.error.place)

    @cached_property
    def causes(self) -> tuple["Part", ...]:
        return _parts(self.members, lambda member: member.cause)

    @cached_property
    def wordings(self) -> tuple["Part", ...]:
        return _parts(self.members, lambda member: member.error.signature)


@dataclass(frozen=True)
class RecurringError(Part):
    """`name` is the group's key."""

    rising: bool

    @property
    def key(self) -> str:
        return self.name

    @cached_property
    def headline(self) -> str:
        """What most of its reports say, as far as they agree."""
        commonest = self.wordings[0]
        if commonest.count == self.count:
            return readable(commonest.name)
        return readable(_tally(headline_of(m.error.signature) for m in self.members)[0][0])

    @property
    def rule_ids(self) -> tuple[tuple[str, int], ...]:
        return _tally(member.report.rule or "" for member in self.members)

    @property
    def has_fix(self) -> bool:
        return any(m.report.fix_support or (m.found and m.found.fixes) for m in self.members)

    def mentions(self, words: Sequence[str]) -> bool:
        """Whether one of its reports has them all, in lower case, or is the issue so numbered."""
        lines = (
            f"{m.error.type}: {m.error.message} {m.error.place} {m.cause} #{m.number} ".casefold()
            for m in self.members
        )
        return any(
            all(word in line for word in words) for line in (self.headline.casefold(), *lines)
        )


@dataclass(frozen=True)
class Errors:
    groups: tuple[RecurringError, ...]  # the commonest first
    trends: Trends
    rulebook: Rulebook
    moves: Mapping[str, str]
    members: tuple[Member, ...]  # every report of an error, in a listed group or not

    def group(self, key: str) -> RecurringError | None:
        return next((group for group in self.groups if group.key == key), None)

    def rules_of(self, group: RecurringError) -> list[tuple[Rule, int]]:
        rules = {rule.id: rule for rule in self.rulebook.rules}
        return [(rules[name], count) for name, count in group.rule_ids if name in rules]

    def top_causes(self, count: int) -> list[tuple[RecurringError, str, Part]]:
        """Each with its level. Reports of no known cause go by their place, else their wording."""
        found: list[tuple[RecurringError, str, Part]] = []
        for group in self.groups:
            if len(found) == count and group.count <= found[-1][2].count:
                break
            found += [(group, level, part) for level, part in _by_cause(group) if part.count > 1]
            # A cause that shows as several errors is listed once, under the commonest.
            distinct: dict[object, tuple[RecurringError, str, Part]] = {}
            for each in sorted(found, key=lambda each: -each[2].count):
                distinct.setdefault(each[2].name if each[1] == "cause" else id(each), each)
            found = list(distinct.values())[:count]
        return found


def readable(signature: str) -> str:
    return MASK.sub("…", signature)


def recurring_errors(db: Database, repo: str, *, with_held: bool = True) -> Errors:
    """Groups the stored issues by error. A group of one is listed only if a person made it."""
    history, moves = error_history(db, repo), get_moves(db, repo)
    rulebook = load_rulebook(stored_project(db, repo).rule_files)
    hidden = () if with_held else held_numbers(db, repo)
    grouped = defaultdict(list)
    for member in _members(history, hidden, rulebook, stored_causes(db, repo)):
        grouped[_group_of(member, moves) if moves else member.error.key].append(member)
    trends, chosen = trends_of(history), set(moves.values())
    groups = (
        RecurringError(key, tuple(members), trends.is_rising([m.number for m in members]))
        for key, members in grouped.items()
        if len(members) > 1 or key in chosen
    )
    listed = tuple(sorted(groups, key=lambda group: -group.count))
    return Errors(listed, trends, rulebook, moves, tuple(chain(*grouped.values())))


def _members(
    history: History, hidden: Collection[int], rulebook: Rulebook, causes: Mapping[int, Cause]
) -> Iterable[Member]:
    """Newest first. One that shows several errors counts for the one that most issues show."""
    reports = [history.reports[n] for n in sorted(history.reports, reverse=True) if n not in hidden]
    shown = Counter(key for report in reports for key in {error.key for error in report.errors})
    originals = {report.original for report in reports}
    titles = {rule.id: rule.title for rule in rulebook.rules}
    for report in reports:
        found = causes.get(report.number)
        original = report.original or (report.number in originals and report.number)
        cause = (
            (found and found.name)
            or titles.get(report.rule or "")
            or (f"Same as #{original}" if original else "")
        )
        yield Member(report, max(report.errors, key=lambda error: shown[error.key]), cause, found)


def _by_cause(group: Part) -> Iterable[tuple[str, Part]]:
    for cause in group.causes:
        if cause.name:
            yield "cause", cause
            continue
        for place in cause.places:
            if place.name:
                yield "place", place
            else:  # a first clause alone, such as "Non-OK-status", is shared by many causes
                yield from (("wording", wording) for wording in place.wordings)


def _group_of(member: Member, moves: Mapping[str, str]) -> str:
    """The narrowest split that takes it in, and then any merges."""
    levels = ("cause", "wording", "place")
    subjects = (f"issue-{member.number}", *map(member.part_key, levels))
    return merged_into(next(filter(None, map(moves.get, subjects)), member.error.key), moves)


def merged_into(key: str, moves: Mapping[str, str]) -> str:
    seen = {key}
    while (target := moves.get(key)) and target not in seen:
        seen.add(key := target)
    return key


def _parts(members: Sequence[Member], name: Callable[[Member], str]) -> tuple[Part, ...]:
    """The largest first, and the one with no name last."""
    grouped = defaultdict(list)
    for member in members:
        grouped[name(member)].append(member)
    parts = (Part(each, tuple(found)) for each, found in grouped.items())
    return tuple(sorted(parts, key=lambda part: (not part.name, -part.count)))


def _tally(names: Iterable[str]) -> tuple[tuple[str, int], ...]:
    return tuple(Counter(filter(None, names)).most_common())
