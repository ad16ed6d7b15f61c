"""Checks of one repository: its configuration, the labels that it names, and its own rules."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from bot.cli.doctor.app_checks import for_pull_requests
from bot.cli.doctor.finding import Finding
from bot.config import Config, ConfigError, parse_config, read_config
from bot.github import repositories
from bot.github.access import Access
from bot.jobs.foreground import open_repository
from bot.jobs.writing.label_plan import folded
from bot.repro.lab import EnvironmentUnavailable, Lab
from bot.settings import Settings
from bot.triage.rulebook import RULES_PATH, load_rulebook
from bot.triage.workflow_labels import waiting_label
from classifiers.reading.distributions import canonical, distribution_called


def file(path: Path) -> Iterator[Finding]:
    config = read_config(path)
    yield Finding("ok", config.model_dump_json(exclude_defaults=True))
    yield from _package_names(config)


def remote(settings: Settings, access: Access, repo: str) -> Iterator[Finding]:
    if settings.app and access.installation_of(repo) is None:
        install = f"{access.app_page()}/installations/new"
        yield Finding("FAIL", "the App is not installed there", f"Install it: {install}")
    client, repo = open_repository(settings, repo)
    try:
        name, text = repositories.fetch_config(client, repo) or ("", "")
        config = parse_config(text, name)
    except ConfigError as error:
        yield Finding("FAIL", str(error), "Until it is mended, the last good one is in use.")
        return
    yield Finding("ok", f"{name} is valid" if name else "no configuration, so the defaults apply")
    yield from _package_names(config)
    if config.verify.pull_requests and access.installation_of(repo):
        yield from for_pull_requests(access, repo)
    if config.stages.commits and not shutil.which("git"):
        yield Finding("warn", "git is not installed, so no commit is run", "Install git.")
    if config.shadow:
        yield Finding(
            "warn", "it is in shadow mode, so nothing is posted", "Remove `shadow` to go live."
        )
    if config.package and not settings.permits(config.package):
        remedy = "The operator can add it to REPROBOT_ALLOWED_PACKAGES."
        yield Finding("warn", f"{config.package} may not be installed, so no code is run", remedy)
    if settings.cap(config).run != config.run:
        capped = settings.cap(config).run.model_dump_json(exclude={"who"})
        yield Finding("warn", f"the operator's limits cap `run` at {capped}")
    yield from _labels(config, repositories.fetch_labels(client, repo))
    for mistake in load_rulebook(repositories.fetch_yaml_files(client, repo, RULES_PATH)).errors:
        yield Finding("FAIL", mistake, "That rule is left out until it is mended.")


def _package_names(config: Config) -> Iterator[Finding]:
    """People write the name that they import, which on the index is nobody's or a stranger's."""
    named = [("package", config.package), *(("run.allow", name) for name in config.run.allow)]
    for key, name in named:
        if name and (meant := _installed_as(name)):
            said = f"`{key}`: {name} is installed as {meant}"
            yield Finding("FAIL", said, f"Write {meant} there.")
        elif name and key == "package":
            yield from _on_index(name)


def _installed_as(name: str) -> str | None:
    """None if that is its own name, or it is another build, as keras-nightly is."""
    meant = distribution_called(name)
    is_build = canonical(name).startswith(meant) or name.endswith("-nightly")
    return None if is_build or meant == "python" else meant


def _on_index(package: str) -> Iterator[Finding]:
    try:
        released = Lab().published(package)
    except EnvironmentUnavailable as trouble:
        yield Finding("warn", f"the releases of {package} can't be listed: {trouble}")
        return
    if not released:
        remedy = "Give the name that `pip install` takes, unless it is not released yet."
        yield Finding("warn", f"`package`: the package index has no {package}", remedy)


def _labels(config: Config, existing: tuple[str, ...]) -> Iterator[Finding]:
    labels = config.labels
    named = [*labels.map.values(), labels.waiting, *labels.verdicts.model_dump().values()]
    for name in dict.fromkeys([*([] if labels.create else named), labels.clear]):
        if name and name.casefold() not in folded(existing):
            yield Finding("warn", f"it has no label {name!r}", "Create it, or correct the name.")
    if config.stages.ask and not waiting_label(config, existing):
        remedy = "Create a label `needs-info`, or name one in `labels.waiting`."
        yield Finding("warn", "it has no label for issues that wait for details", remedy)
