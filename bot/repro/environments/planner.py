"""Resolves a checked spec by its date, its companions' ranges and the reporter's pins."""

from dataclasses import dataclass, replace
from datetime import date, timedelta

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from bot.repro.environments.checked_spec import CheckedSpec
from bot.repro.environments.companions import matching_range
from bot.repro.environments.index import Index
from bot.repro.environments.releases import Release, nearest_release, python_released
from bot.repro.environments.resolver import Resolution, Resolver, ResolverInput
from bot.repro.environments.spec import EnvironmentUnavailable, suppress_refusal

_AFTER_RELEASE = timedelta(days=30)
# Compiled packages take this long to publish wheels for a new Python.
_AFTER_PYTHON = timedelta(days=120)
_OLDEST_COMPANION = timedelta(days=730)


@dataclass(frozen=True)
class Plan:
    resolution: Resolution
    pins: dict[str, Release]  # those that changed the set
    notes: tuple[str, ...] = ()


def usual_day(release: Release, python: str) -> date | None:
    """The date to resolve dependencies at: a month after release, as today's often break it."""
    wheel = release.wheel_for(python)
    released = wheel.uploaded if wheel else release.day
    return _settled(released, python) if released else None


def _settled(released: date, python: str) -> date:
    return min(
        max(released + _AFTER_RELEASE, python_released(python) + _AFTER_PYTHON), date.today()
    )


def day_of_pins(plan: Plan) -> date | None:
    """The earliest date on which the reporter could have installed all of their pins."""
    as_of = plan.resolution.as_of
    newest = max((release.day for release in plan.pins.values() if release.day), default=None)
    if as_of is None or newest is None or newest <= as_of:
        return None
    return min(newest + _AFTER_RELEASE, date.today())


@dataclass(frozen=True)
class Planner:
    index: Index
    resolver: Resolver
    last_day: date = date.max  # nothing later is installed, unless it is asked for by its version

    def plan(self, checked: CheckedSpec, python: str, as_of: date | None) -> Plan:
        question, resolution = self._resolve_required(checked, python, self.by_then(as_of))
        return self._with_all_pins(checked, question, resolution)

    def plan_dependencies(self, checked: CheckedSpec, python: str, released: date | None) -> Plan:
        """Resolves only the dependencies, for a library that no index has."""
        if refused := [item.name for item in checked.conditions]:
            raise EnvironmentUnavailable(f"{refused[0]} is not on the allow-list.")
        wanted = (*checked.companions, *map(str, checked.requirements), "setuptools")
        day = self.by_then(released and _settled(released, python))
        question = ResolverInput(python, day, wanted)
        return self._with_all_pins(checked, question, self.resolver.resolve(question))

    def by_then(self, day: date | None) -> date | None:
        return self.last_day if (day or date.today()) > self.last_day else day

    def _with_all_pins(
        self, checked: CheckedSpec, question: ResolverInput, resolution: Resolution
    ) -> Plan:
        plan = Plan(resolution, {})
        seen: set[str] = set()
        # A pinned version can bring in packages that have pins of their own.
        while names := sorted(checked.pins.keys() & plan.resolution.versions.keys() - seen):
            seen.update(names)
            plan = self._with_pins(question, plan, {name: checked.pins[name] for name in names})
        return plan

    def _resolve_required(
        self, checked: CheckedSpec, python: str, as_of: date | None
    ) -> tuple[ResolverInput, Resolution]:
        firm = tuple(
            str(item) for item in (*checked.requirements, *checked.conditions) if item.specifier
        )
        current = self._question(checked, python, as_of, companion_age=timedelta(0))
        lenient = self._question(checked, python, as_of, _OLDEST_COMPANION)
        # pip would install a requirement over the library's objection, with a warning.
        question, resolution = self._first_answered(
            [current, lenient, replace(lenient, overrides=firm)]
        )
        if resolution.versions.get(checked.distribution) != str(checked.version):
            raise EnvironmentUnavailable(
                f"A requirement rules out {checked.package} {checked.version} itself."
            )
        for item in checked.conditions:
            if item.name not in resolution.versions and not item.marker:
                raise EnvironmentUnavailable(f"{item.name} is not on the allow-list.")
        # Pins, which come next, may call for older companions.
        return replace(question, requirements=lenient.requirements), resolution

    def _first_answered(self, questions: list[ResolverInput]) -> tuple[ResolverInput, Resolution]:
        *preferred, last = dict.fromkeys(questions)
        for question in preferred:
            with suppress_refusal():
                return question, self.resolver.resolve(question)
        return last, self.resolver.resolve(last)

    def _question(
        self, checked: CheckedSpec, python: str, as_of: date | None, companion_age: timedelta
    ) -> ResolverInput:
        ranges = {
            n: matching_range(n, checked.package, checked.version) for n in checked.companions
        }
        as_of = self._once_published(ranges, python, as_of)
        horizon = (as_of or date.today()) - companion_age
        wanted = f" @ {checked.address}" if checked.address else f"=={checked.version}"
        requirements = [checked.distribution + wanted]
        direct = (checked.distribution, str(checked.version), checked.address or "")
        undated = {checked.distribution}
        firm = {item.name for item in checked.requirements if item.specifier}
        for name, suitable in ranges.items():
            if name in firm:
                continue
            recent = "" if name in checked.pins else self._range_since(horizon, name, python)
            requirements.append(name + (suitable or recent))
            if suitable and ("<" in suitable or "==" in suitable):
                undated.add(name)
        requirements += map(str, checked.requirements)
        if int(python[2:]) < 12:
            requirements.append("setuptools")  # every environment had it, so few declared it
        undated |= {i.name for i in (*checked.requirements, *checked.conditions) if _is_exact(i)}
        return ResolverInput(
            python,
            as_of,
            tuple(requirements),
            constraints=tuple(map(str, checked.conditions)),
            undated=frozenset(undated),
            # A companion must not bring the release in beside its nightly.
            excluded=(checked.package,) if checked.distribution != checked.package else (),
            direct=(direct,) if checked.address else (),
        )

    def _once_published(
        self, ranges: dict[str, str | None], python: str, as_of: date | None
    ) -> date | None:
        """Moves the day on if a companion that suits the library came out only later."""
        for name, suitable in ranges.items():
            if as_of and suitable:
                versions = SpecifierSet(suitable, prereleases=False)
                fitting = (r for r in self.index.releases(name) if r.version in versions)
                first = next((r for r in fitting if r.installs_on(python)), None)
                if first and first.day and first.day > as_of + _AFTER_RELEASE:
                    as_of = first.day
        return as_of

    def _range_since(self, horizon: date, name: str, python: str) -> str:
        """A bound at that day's release, or uv would go back years to avoid building one."""
        old = [
            release.version
            for release in self.index.releases(name)
            if release.day
            and release.day < horizon
            and not release.version.is_prerelease
            and not release.yanked
            and release.installs_on(python)
        ]
        return f">={old[-1].major}.{old[-1].minor}" if old else ""

    def _with_pins(self, question: ResolverInput, plan: Plan, stated: dict[str, str]) -> Plan:
        pins = {}
        notes = list(plan.notes)
        for name, version in stated.items():
            if _agrees(plan.resolution.versions[name], version):
                pins[name] = self.index.release(name, plan.resolution.versions[name])
                continue
            release = nearest_release(self.index.releases(name), version)
            pins[name] = release if release and release.installs_on(question.python) else None
            if pins[name] is None:
                notes.append(f"{name} {version} can't be installed on Python {question.python}.")
        possible = {name: release for name, release in pins.items() if release}
        plan = replace(plan, notes=tuple(notes))
        if all(plan.resolution.versions[name] == str(r.version) for name, r in possible.items()):
            return replace(plan, pins=plan.pins | possible)
        return self._pinned(question, plan, possible) or self._one_by_one(question, plan, possible)

    def _one_by_one(self, question: ResolverInput, plan: Plan, pins: dict[str, Release]) -> Plan:
        for name, release in pins.items():
            note = f"{name} {release.version} can't be installed beside the rest."
            with_it = self._pinned(question, plan, {name: release})
            plan = with_it or replace(plan, notes=(*plan.notes, note))
        return plan

    def _pinned(self, question: ResolverInput, plan: Plan, more: dict[str, Release]) -> Plan | None:
        """Tries the pins within what packages declare, then on a later day, then by force."""
        plan = replace(plan, pins=plan.pins | more)
        exact = tuple(f"{name}=={release.version}" for name, release in plan.pins.items())
        question = replace(question, undated=question.undated.union(plan.pins))
        polite = replace(question, constraints=question.constraints + exact)
        attempts = [polite, replace(question, overrides=question.overrides + exact)]
        if later := day_of_pins(plan):
            attempts.insert(1, replace(polite, as_of=later))
        with suppress_refusal():
            return replace(plan, resolution=self._first_answered(attempts)[1])
        return None


def _agrees(installed: str, stated: str) -> bool:
    return f"{installed}.".startswith(f"{stated}.")


def _is_exact(requirement: Requirement) -> bool:
    return any(clause.operator == "==" for clause in requirement.specifier)
