"""Bisects the commits between two releases, or between a release and the default branch."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from packaging.version import Version

from bot.repro.commits.git import Entry, GitError
from bot.repro.commits.names import described, is_origin_of, pulls_within
from bot.repro.commits.overlay import NeedsCompiling
from bot.repro.commits.reached import Reached, files_reached, suspects, touching
from bot.repro.commits.running import library_of, on_commit
from bot.repro.commits.snapshots import is_compiled, is_packaging
from bot.repro.confirming import confirmed
from bot.repro.environments.spec import EnvironmentUnavailable, IndexUnavailable
from bot.repro.findings import Commit, Kind, Purpose, Range
from bot.repro.lab import BadProgram
from bot.repro.reasons import Status
from bot.repro.runner import Attempt, OutOfTime, Runner
from bot.repro.search import boundary
from classifiers.reading.distributions import modules_of

# The statuses on the later side of each kind of boundary.
BEYOND: dict[Kind, tuple[Status, ...]] = {
    "fix": ("fixed",),
    "break": ("present", "changed"),
    "change": ("fixed", "changed"),
}
_DEEPEST_MERGE = 3
_MOST_ORIGINS = 3
_LONG = 8  # commits. A shorter search repays neither a trace nor a smaller script.


class NotFound(EnvironmentUnavailable):
    """The commits do not differ as the releases do. The message says how."""


@dataclass
class Search:
    runner: Runner
    start: Attempt  # it has the baseline
    of: Kind
    quick: Callable[[], Attempt | None] = lambda: None  # `start` with a faster script
    releases: Sequence[str] = ()  # whose environments the commits run in
    _runs: dict[tuple[str, ...], Attempt | None] = field(default_factory=dict)
    _compiled: bool = False

    def __post_init__(self) -> None:
        self.library = library_of(self.runner)
        self.clone = self.library.clone

    @cached_property
    def reached(self) -> Reached:
        return files_reached(self.runner, self.start)

    def between(self, old: str, new: str | None, likely: Sequence[Commit] = ()) -> Commit | Range:
        """`new` is a release, or None for the default branch."""
        first, last = (
            self.library.commit_of(old),
            self.library.commit_of(new) if new else self.clone.head,
        )
        if last is None or (first is None and not self.clone.is_shallow):
            lacking = new if last is None else old
            raise GitError(f"The clone has no tag for {lacking}: `git fetch --tags` may bring it.")
        line = self._line(first, last)
        self.releases = [old, new] if new else [old]
        for commit in likely:
            if self._makes_the_change(self.clone.entry(commit.commit)):
                return commit
        if new and self._ends(line) in ((False, False), (True, True)):
            self.releases = [new, old]  # the change may need the later dependencies as well
        return self.along(line, (old, new))

    def along(
        self, line: list[Entry], ends: tuple[str, str | None] | None = None
    ) -> Commit | Range:
        found = self._along(line, ends)
        if isinstance(found, Range):
            return found
        with suppress(OutOfTime, NotFound):
            found = self._inside(found)
            found = (self._origin(found, ends[1]) if ends and ends[1] else None) or found
        return described(found, self.library.package)

    def _line(self, first: str | None, last: str) -> list[Entry]:
        """From where the two part, since a release is often tagged on a branch of its own."""
        line = self.clone.first_parents(first, last)
        if not line:
            raise NotFound("No commit lies between the two.")
        return [*map(self.clone.entry, line[0].parents[:1]), *line]

    def _ends(self, line: list[Entry]) -> tuple[bool | None, bool | None]:
        return self._test(line[0]), self._test(line[-1])

    def _along(
        self,
        line: list[Entry],
        ends: tuple[str, str | None] | None = None,
        hint: Sequence[str] = (),
    ) -> Entry | Range:
        """`ends` are the releases that were seen to differ. `hint` has paths to try first."""
        at_start, at_end = self._ends(line)
        if at_start is True and at_end is not False and not self._compiled:
            line = self._from_unchanged(line)
        elif at_end is False or at_start is True:
            raise NotFound(
                "Its commits all behave alike in one environment, so the difference may come from "
                "a dependency or from the build."
            )
        paths = self.clone.changed_files(line[1:])
        low, high = self._narrowed(line, paths, hint)
        before, after = self._seen(line[low]), self._seen(line[high])
        if high - low == 1 and before and after:
            again = (confirmed(self.runner, each)[0].status for each in (before, after))
            if list(again) != [before.status, after.status]:
                raise NotFound("The result on its commits differs from run to run.")
            return line[high]
        why = "the commits in between give no answer"
        why = "they change compiled code, which I don't build" if self._compiled else why
        why = "the time for this report ran out" if self.runner.ran_out_of_time else why
        inside = line[low + 1 : high + 1]
        likeliest = suspects(inside, paths, self.reached, self.library.package)
        if before and after:
            return Range(
                self.of, line[low].hash, line[high].hash, "commits", why, len(inside), likeliest
            )
        if ends is None or ends[1] is None:
            raise NotFound(f"No commit can be named: {why}.")
        return Range(self.of, ends[0], ends[1], "releases", why, len(inside), likeliest)

    def _narrowed(
        self, line: list[Entry], paths: dict[str, list[str]], hint: Sequence[str]
    ) -> tuple[int, int]:
        untestable, likely = self._needing_a_build(line, paths), self._likely(line, paths, hint)

        def narrowed(start: Attempt) -> tuple[int, int]:
            def status_at(place: int) -> Status:
                with suppress(OutOfTime):
                    return self._status(line[place], start)
                return "unknown"

            return boundary(
                len(line) - 1, status_at, BEYOND[self.of], likely=likely, skip=untestable
            )

        if len(line) - len(untestable) > _LONG and (quick := self.quick()):
            low, high = narrowed(quick)
            with suppress(OutOfTime):
                if self._ends(line[low : high + 1]) == (False, True):
                    return low, high
        return narrowed(self.start)

    def _seen(self, entry: Entry) -> Attempt | None:
        """Its run of the reporter's script, if that gave an answer."""
        attempt = self._runs.get(self._key(entry, self.start))
        return attempt if attempt and attempt.status != "unknown" else None

    def _from_unchanged(self, line: list[Entry]) -> list[Entry]:
        """The older release has a backport, so the line may get that only later."""
        for place in dict.fromkeys(len(line) * eighths // 8 for eighths in (4, 2, 6, 1, 3, 5, 7)):
            if self._test(line[place]) is False:
                return line[place:]
        if self.clone.is_shallow and not line[0].parents:
            raise NotFound("The clone is shallow, and lacks it: `git fetch --unshallow` brings it.")
        raise NotFound(
            "Its commits all behave alike in one environment, so the difference may come from a "
            "dependency or from a release branch."
        )

    def _likely(
        self, line: list[Entry], paths: dict[str, list[str]], hint: Sequence[str]
    ) -> list[set[int]]:
        every = {path for changed in paths.values() for path in changed}
        modules = {name.partition(".")[0] for name in modules_of(self.library.package)}
        shipped = {p for p in every if modules & set(p.removesuffix(".py").split("/")[:3])}
        tiers = [shipped & set(hint)]
        if len(line) > _LONG:
            tiers += [touching(every, self.reached.running)]
        tiers += [shipped | set(filter(is_packaging, every))]
        return [
            {
                place
                for place, entry in enumerate(line)
                if tier.intersection(paths.get(entry.hash, ()))
            }
            for tier in tiers
        ]

    def _needing_a_build(self, line: list[Entry], paths: dict[str, list[str]]) -> range:
        """From the first change to compiled code until the last, neither release's wheel fits."""
        places = [n for n, e in enumerate(line) if any(map(is_compiled, paths.get(e.hash, ())))]
        spec = replace(self.start.spec, commit=None)
        if not places or not self.library.has_extensions(spec, self.runner.progress):
            return range(0)
        self._compiled = True
        return range(places[0], places[-1])

    def _inside(self, found: Entry) -> Entry:
        """A merge of a whole branch, such as one of features, has the real change inside it."""
        best = found
        for _ in range(_DEEPEST_MERGE):
            if len(found.parents) < 2:
                break
            pulls = pulls_within(found, self.clone.merged_by(found))
            if described(found).pull_request and not pulls:
                break
            try:
                inner = self._along(self._line(*found.parents[:2]))
            except NotFound:
                break
            if isinstance(inner, Range):
                break
            found = inner
            if described(found).pull_request in pulls or not described(best).pull_request:
                best = found
        return best

    def _origin(self, backport: Entry, release: str) -> Entry | None:
        """The same change on the default branch, where this one is on a release branch."""
        main = self.clone.first_parents(backport.hash, self.clone.head)
        if not main or self.clone.is_ancestor(backport.hash, main[0].hash):
            return None
        # It came before the next release that was cut from the default branch.
        later = (
            v
            for v in self.runner.lab.releases(self.library.package)
            if Version(v) > Version(release)
        )
        cut = next((v for v in later if self._has(v, main[0])), None)
        if cut and (end := self.library.commit_of(cut)):
            unreleased = {entry.hash for entry in self.clone.first_parents(end, self.clone.head)}
            main = [entry for entry in main if entry.hash not in unreleased]
            self.releases = [*self.releases, cut]
        parts = [backport, *(self.clone.merged_by(backport) if len(backport.parents) > 1 else ())]
        for entry in [each for each in main if is_origin_of(parts, each)][:_MOST_ORIGINS]:
            if self._makes_the_change(entry):
                return self._inside(entry)
        if not main:
            return None
        line = [*map(self.clone.entry, main[0].parents[:1]), *main]
        found = self._along(line, hint=self.clone.changed_files([backport])[backport.hash])
        return None if isinstance(found, Range) else self._inside(found)

    def _makes_the_change(self, entry: Entry) -> bool:
        pair = [*map(self.clone.entry, entry.parents[:1]), entry]
        with suppress(NotFound):
            return self._ends(pair) == (False, True) and self._along(pair) is entry
        return False

    def _has(self, release: str, entry: Entry) -> bool:
        commit = self.library.commit_of(release)
        return commit is not None and self.clone.is_ancestor(entry.hash, commit)

    def _key(self, entry: Entry, start: Attempt) -> tuple[str, ...]:
        return entry.hash, start.program.script, *self.releases

    def _test(self, entry: Entry) -> bool | None:
        """Whether a commit is beyond the boundary. None if it gives no answer."""
        status = self._status(entry, self.start)
        return None if status == "unknown" else status in BEYOND[self.of]

    def _status(self, entry: Entry, start: Attempt) -> Status:
        key = self._key(entry, start)
        if key not in self._runs:
            purpose: Purpose = "commit" if start is self.start else "minimal"
            try:
                self._runs[key] = on_commit(self.runner, purpose, start, entry.hash, self.releases)
            except IndexUnavailable:
                raise
            except (EnvironmentUnavailable, BadProgram) as trouble:
                self._runs[key] = None
                self._compiled |= isinstance(trouble, NeedsCompiling)
        attempt = self._runs[key]
        return attempt.status if attempt else "unknown"
