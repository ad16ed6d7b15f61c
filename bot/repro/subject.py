"""Decides what a report is run against. Issue text may choose only among what is allowed."""

import re
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from bot.repro.bench import Bench
from bot.repro.checkout import Checkout, read_checkout
from bot.repro.environments.allow_list import is_allowed
from bot.repro.environments.spec import EnvironmentSpec, EnvironmentUnavailable
from bot.repro.request import Request
from classifiers.reading.distributions import canonical

_UNSAFE_VARIABLE = re.compile(
    r"LD_|DYLD_|PIP_|UV_|GIT_|SSL_|.*PROXY|.*PATH$|.*_URL$|.*ENDPOINT$|.*BUNDLE$|HOME$|BASH_"
    r"|PYTHON(?!HASHSEED|UTF8|IOENCODING|UNBUFFERED|OPTIMIZE)"
)


def safe_variables(variables: tuple[tuple[str, str], ...]) -> tuple[tuple[str, str], ...]:
    """Without those that choose which code is loaded, or where it connects."""
    return tuple(pair for pair in variables if not _UNSAFE_VARIABLE.match(pair[0]))


def importable_checkout(request: Request, path: Path | None) -> Checkout | None:
    """Where the repository is the library under test, its releases are run in its place."""
    checkout = read_checkout(path) if path else None
    package = request.report.package
    if checkout is None or (checkout.name and canonical(checkout.name) == (package or "")):
        return None
    return None if package is None and checkout.name else checkout


def choose_subject(bench: Bench, path: Path | None) -> EnvironmentSpec:
    request, report = bench.request, bench.request.report
    packaging = read_checkout(path) if path else None
    own_name = canonical(packaging.name) if packaging and packaging.name else None
    needs = _needs(bench.checkout)
    package = report.package or own_name or next(iter(needs), None)
    if package is None:
        raise EnvironmentUnavailable("The library under test is unknown: set `package`.")
    # The repository's packaging files are the maintainer's word, as the configuration is.
    allow = (*request.allow, *filter(None, [own_name]), *needs)
    if not is_allowed(package, allow):
        raise EnvironmentUnavailable(f"{package} is not on the allow-list.")
    pins = {name: v for name, v in report.versions.items() if name not in (package, "python")}
    others = {name: bounds for name, bounds in needs.items() if name != package}
    return EnvironmentSpec(
        package,
        _version(bench, package, needs.get(package, SpecifierSet())),
        python=report.versions.get("python"),
        pins=tuple(sorted(pins.items())),
        companions=tuple(sorted(others)),
        requirements=tuple(
            f"{n}{bounds}" for n, bounds in others.items() if bounds and n not in pins
        ),
        allow=allow,
    )


def _needs(checkout: Checkout | None) -> dict[str, SpecifierSet]:
    needs = map(Requirement, checkout.requirements if checkout else ())
    return {canonical(r.name): r.specifier for r in needs if not r.marker or r.marker.evaluate()}


def _version(bench: Bench, package: str, supported: SpecifierSet) -> str:
    """The reporter's, else the newest that the repository supports."""
    if named := bench.request.report.versions.get(package):
        version = bench.lab.resolve(package, named)
    else:
        version = next(iter(supported.filter(reversed(bench.lab.releases(package)))), None)
    if version is None:
        wanted = f"{package} {named or supported}".strip()
        raise EnvironmentUnavailable(f"No release of {wanted} can be installed.")
    return version
