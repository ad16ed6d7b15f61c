"""Decides what a report is run against. Issue text may choose only among what is allowed."""

import re
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from bot.repro.checkout import Checkout, read_checkout
from bot.repro.environments.allow_list import is_allowed
from bot.repro.environments.spec import EnvironmentSpec, EnvironmentUnavailable
from bot.repro.lab import Lab
from bot.repro.request import Request
from classifiers.reading.distributions import canonical

_UNSAFE_VARIABLE = re.compile(
    r"LD_|DYLD_|PIP_|UV_|GIT_|SSL_|.*PROXY|.*PATH$|.*_URL$|.*ENDPOINT$|.*BUNDLE$|HOME$|BASH_"
    r"|PYTHON(?!HASHSEED|UTF8|IOENCODING|UNBUFFERED|OPTIMIZE)"
)


def safe_variables(variables: tuple[tuple[str, str], ...]) -> tuple[tuple[str, str], ...]:
    """The variables, without those that choose which code is loaded, or where it connects."""
    return tuple(pair for pair in variables if not _UNSAFE_VARIABLE.match(pair[0]))


def choose_library(request: Request, lab: Lab, path: Path | None) -> EnvironmentSpec:
    """The environment to start with. `path` is a checkout that `open_library` left importable.

    That is never the library, so a report about it is run on the first of its requirements.
    """
    report, checkout = request.report, read_checkout(path) if path else None
    own_name = canonical(checkout.name) if checkout and checkout.name else None
    needs = _needs(checkout)
    # The repository's packaging files are the maintainer's word, as the configuration is.
    vouched = (*filter(None, [own_name]), *needs, *(checkout.development if checkout else ()))
    allow = (*request.allow, *(vouched if request.trust_packaging else ()))
    package = report.package or own_name
    if package in (None, own_name):
        package = next(iter(needs), None)
    if package is None:
        raise EnvironmentUnavailable("The library under test is unknown: set `package`.")
    if not is_allowed(package, allow):
        raise EnvironmentUnavailable(
            f"{package} is not on the allow-list. Name it with `--package`, or set `package`."
        )
    pins = {name: v for name, v in report.versions.items() if name not in (package, "python")}
    others = {
        name: bounds
        for name, bounds in needs.items()
        if name != package and is_allowed(name, allow)
    }
    return EnvironmentSpec(
        package,
        _version(lab, package, report.versions.get(package), needs.get(package, SpecifierSet())),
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


def _version(lab: Lab, package: str, named: str | None, supported: SpecifierSet) -> str:
    """The release to run: the reporter's, else the newest that the repository supports."""
    if named:
        version = lab.resolve(package, named)
    else:
        version = next(iter(supported.filter(reversed(lab.releases(package)))), None)
    if version is None:
        wanted = f"{package} {named or supported}".strip()
        raise EnvironmentUnavailable(f"No release of {wanted} can be installed.")
    return version
