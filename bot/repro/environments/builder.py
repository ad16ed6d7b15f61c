"""Builds the environment for a spec, and makes sure that the library imports in it."""

import json
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta

from pydantic import TypeAdapter

from bot.repro.environments.allow_list import is_allowed
from bot.repro.environments.build_steps import failure_of, try_imports
from bot.repro.environments.checked_spec import CheckedSpec, check_spec
from bot.repro.environments.companions import variables_for
from bot.repro.environments.index import FRESH_SECONDS, Index
from bot.repro.environments.installer import Installer
from bot.repro.environments.planner import Plan, Planner, day_of_pins, usual_day
from bot.repro.environments.releases import Release, python_minor, pythons_to_try
from bot.repro.environments.spec import (
    Environment,
    EnvironmentSpec,
    EnvironmentUnavailable,
    IndexUnavailable,
    TemporaryFailure,
    suppress_refusal,
)
from bot.repro.runs import Progress
from bot.repro.sandbox.cache import digest, write_atomically
from bot.repro.sandbox.conda import FetchError
from bot.repro.sandbox.launcher import Layout
from bot.repro.sandbox.pythons import fetch_python
from classifiers.reading.distributions import distribution_of, install_name, modules_of

# Raise this when the same spec should now lead to another set of packages.
_RECIPE = 1
_PYTHONS_TRIED = 3
_FAILS = "It fails at import"
_ENVIRONMENT = TypeAdapter(Environment)
_MISSING_MODULE = re.compile(r"No module named '(\w+)'")


@dataclass(frozen=True)
class Builder:
    planner: Planner
    installer: Installer
    nightly_index: Index | None = None  # it supplies `spec.distribution`, and nothing else

    def environment(self, spec: EnvironmentSpec, progress: Progress) -> Environment:
        checked = check_spec(spec)
        other = self.nightly_index if spec.distribution else None
        release = (other or self.planner.index).release(checked.distribution, spec.version)
        if release is None or not release.pythons:
            raise EnvironmentUnavailable(
                f"The package index has no {checked.distribution} {checked.version} for Linux and "
                "Python 3.6 or newer."
            )
        checked = replace(checked, version=release.version)
        failures = []
        for python in pythons_to_try(release, spec.python)[:_PYTHONS_TRIED]:
            try:
                checked = replace(checked, address=_address(release, python)) if other else checked
                found = self._remembered_or_built(checked, release, python, progress)
            except IndexUnavailable:
                raise
            except (EnvironmentUnavailable, FetchError) as error:
                failures.append(f"on Python {python}. {error}")
                # An import that fails on the reporter's own Python may be what they report.
                theirs = python_minor(spec.python) == int(python[2:])
                if isinstance(error, TemporaryFailure) or (theirs and _FAILS in str(error)):
                    break
                continue
            notes = (*_python_note(spec, python), *checked.notes, *found.notes)
            return replace(found, package=spec.package, notes=notes)
        raise EnvironmentUnavailable(
            f"{checked.package} {checked.version} could not be set up {failures[0]}"
        )

    def dependencies(
        self, spec: EnvironmentSpec, python: str, released: date | None, progress: Progress
    ) -> Environment:
        """An environment that lacks only the library itself."""
        checked = check_spec(spec)
        plan = self.planner.plan_dependencies(checked, python, released)
        built = self._installed(checked, plan, progress)
        return replace(built, notes=(*_python_note(spec, python), *checked.notes, *built.notes))

    def _remembered_or_built(
        self, checked: CheckedSpec, release: Release, python: str, progress: Progress
    ) -> Environment:
        environments = self.installer.built
        day = self.planner.by_then(usual_day(release, python))
        key = digest(_RECIPE, checked.cache_key, python, day or date.today())
        key = digest(key, checked.address) if checked.address else key
        saved = environments.cache.path("specs", f"{key}.json")
        with environments.cache.lock(f"spec-{key}"):
            with suppress(OSError, ValueError):
                known = _ENVIRONMENT.validate_json(saved.read_bytes())
                if environments.touch(name := known.site_packages.parent.name):
                    fetch_python(environments.cache, python)
                    return replace(known, site_packages=environments.site_packages(name))
            refusal = saved.with_suffix(".failed")
            with suppress(OSError):
                if time.time() - refusal.stat().st_mtime < FRESH_SECONDS:
                    raise EnvironmentUnavailable(refusal.read_text(encoding="utf-8"))
            progress(f"Building {checked.distribution} {checked.version} on Python {python}")
            try:
                built = self._working(checked, release, python, day, progress)
            except EnvironmentUnavailable as error:
                if not isinstance(error, TemporaryFailure):
                    write_atomically(refusal, error.reason.encode())
                raise
            write_atomically(saved, _ENVIRONMENT.dump_json(built))
            return built

    def _working(
        self,
        checked: CheckedSpec,
        release: Release,
        python: str,
        day: date | None,
        progress: Progress,
    ) -> Environment:
        """An environment that imports the library, or fails to only with the reporter's pins."""
        plan, first = self._attempt(checked, python, day, progress)
        if not first.import_error:
            return first
        for other_day in _other_days(plan, release):
            with suppress_refusal():
                other = self._attempt(checked, python, other_day, progress)[1]
                if not other.import_error:
                    return other
        if plan.pins or checked.requirements or checked.conditions:
            plain = replace(checked, pins={}, requirements=(), conditions=())
            self._remembered_or_built(plain, release, python, progress)
            return first
        raise EnvironmentUnavailable(f"{_FAILS}: {first.import_error}")

    def _attempt(
        self, checked: CheckedSpec, python: str, day: date | None, progress: Progress
    ) -> tuple[Plan, Environment]:
        plan = self.planner.plan(checked, python, day)
        environment = self._installed(checked, plan, progress)
        error = self._import_error(environment, checked, progress)
        if forgotten := _undeclared_dependency(error, checked, environment):
            more = replace(checked, companions=(*checked.companions, forgotten))
            return self._attempt(more, python, day, progress)
        return plan, replace(environment, import_error=error)

    def _installed(self, checked: CheckedSpec, plan: Plan, progress: Progress) -> Environment:
        key = self.installer.install(plan.resolution, progress)
        installed = {install_name(name): found for name, found in plan.resolution.versions.items()}
        installed[checked.package] = str(checked.version)
        return Environment(
            checked.package,
            str(checked.version),
            plan.resolution.python,
            installed,
            self.installer.built.site_packages(key),
            plan.resolution.as_of,
            plan.notes,
            variables=variables_for(installed),
        )

    def _import_error(
        self, environment: Environment, checked: CheckedSpec, progress: Progress
    ) -> str | None:
        sandbox = self.installer.sandbox
        modules = [
            module
            for name in (checked.package, *checked.companions)
            for module in _main_module(name, environment)
        ]
        saved = environment.site_packages.with_name(f"imports-{digest(modules)}.json")
        with suppress(OSError, ValueError):
            return str(json.loads(saved.read_bytes())) or None
        progress(f"Checking that {checked.package} imports")
        python = fetch_python(sandbox.cache, environment.python)
        layout = Layout(python, environment.site_packages, variables=environment.variables)
        run = try_imports(sandbox, layout, modules)
        error = "" if run.outcome == "passed" else failure_of(run)
        if run.limit:
            raise TemporaryFailure(f"It could not be imported: {error}.")
        write_atomically(saved, json.dumps(error).encode())
        return error or None


def _address(release: Release, python: str) -> str:
    """The wheel's address with its checksum, since every nightly may have the same version."""
    wheel = release.wheel_for(python)
    if wheel is None:
        raise EnvironmentUnavailable("The nightly index has no wheel of it.")
    return wheel.url + (f"#sha256={wheel.sha256}" if wheel.sha256 else "")


def _main_module(distribution: str, environment: Environment) -> list[str]:
    """The module that a distribution is known by, if it is there."""
    names = (*modules_of(distribution), distribution.replace("-", "_"))
    paths = ((name, environment.site_packages / name.replace(".", "/")) for name in names)
    return [name for name, path in paths if path.is_dir() or path.with_suffix(".py").exists()][:1]


def _undeclared_dependency(
    error: str | None, checked: CheckedSpec, built: Environment
) -> str | None:
    missing = _MISSING_MODULE.search(error or "")
    if not missing:
        return None
    shipped_with_setuptools = missing[1] in ("pkg_resources", "distutils")
    name = "setuptools" if shipped_with_setuptools else install_name(distribution_of(missing[1]))
    is_new = name not in built.installed and name not in checked.companions
    return name if is_new and is_allowed(name) else None


def _other_days(plan: Plan, release: Release) -> Iterator[date]:
    as_of = plan.resolution.as_of
    if later := day_of_pins(plan):
        yield later
    elif as_of and release.day and not plan.pins:
        days = release.day, min(as_of + timedelta(days=150), date.today())
        yield from (day for day in days if day != as_of)


def _python_note(spec: EnvironmentSpec, python: str) -> list[str]:
    if python_minor(spec.python) in (None, int(python[2:])):
        return []
    return [f"It was run on Python {python}, the nearest to {spec.python} that I could use."]
