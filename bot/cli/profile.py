"""`reprobot profile`: help with writing a library's profile."""

import click
import yaml
from rich.console import Console
from rich.text import Text

from bot.errors import ReprobotError
from bot.repro.environments.spec import EnvironmentSpec
from bot.repro.lab import Lab
from bot.repro.workspace.profile_draft import draft_profile
from classifiers.reading.distributions import canonical


@click.group()
def command() -> None:
    """Work with library profiles."""


@command.command()
@click.argument("package")
@click.option("--version", help="The release to read. The default is the newest.")
def suggest(package: str, version: str | None) -> None:
    """Draft a profile from a library's own examples, tests and metadata.

    Check it, and put it under `profile:` in .github/reprobot.yml.
    """
    lab, package = Lab(), canonical(package)
    release = (
        lab.resolve(package, version) if version else next(reversed(lab.releases(package)), None)
    )
    if release is None:
        raise ReprobotError(
            f"No release of {' '.join(filter(None, [package, version]))} can be installed."
        )
    with Console(stderr=True).status("Installing") as status:
        spec = EnvironmentSpec(package, release, allow=(package,))
        environment = lab.environment(spec, lambda step: status.update(Text(step)))
    draft = draft_profile(environment).model_dump(mode="json", exclude_defaults=True)
    click.echo(f"# Drafted from {package} {release}.")
    click.echo(yaml.safe_dump(draft, sort_keys=False, width=100), nl=False)
