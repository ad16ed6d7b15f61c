"""Options that several commands take, such as `--config` and `--rules` to try settings out."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import click

from bot.config import Config, read_config
from bot.errors import ReprobotError
from bot.triage.rulebook import load_rulebook, read_rule_files
from bot.triage.values import Project

FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
package_option = click.option("--package", metavar="NAME", help="The library under test.")


@dataclass(frozen=True)
class Overrides:
    """Settings and rules that replace the repository's own for one command, and are not stored."""

    config: Config | None = None
    rule_files: dict[str, str] | None = None

    def __bool__(self) -> bool:
        return self.config is not None or self.rule_files is not None

    def project(self, own: Project) -> Project:
        rule_files = own.rule_files if self.rule_files is None else self.rule_files
        return replace(own, config=self.config or own.config, rule_files=rule_files)


def override_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds both options to a command, which gets them, read and checked, as `overrides`."""

    @click.option(
        "--config",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        metavar="FILE",
        help="Use these settings in place of the repository's reprobot.yml.",
    )
    @click.option(
        "--rules",
        type=click.Path(exists=True, path_type=Path),
        metavar="DIR",
        help="Use these rules in place of the repository's own.",
    )
    @functools.wraps(command)
    def with_overrides(config: Path | None, rules: Path | None, **arguments: Any) -> None:
        overrides = Overrides(
            read_config(config) if config else None, _rules(rules) if rules else None
        )
        command(overrides=overrides, **arguments)

    return with_overrides


def _rules(path: Path) -> dict[str, str]:
    files = read_rule_files([path])
    if not files:
        raise ReprobotError(f"{path} holds no .yaml or .yml file of rules")
    if mistakes := load_rulebook(files).errors:
        raise ReprobotError("\n".join(mistakes))
    return files
