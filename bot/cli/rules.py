"""`reprobot rules`."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import click
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, SpinnerColumn, TextColumn

from bot.cli import rules_suggest
from bot.errors import ReprobotError
from bot.repro.lab import Lab
from bot.repro.rule_check import Claim, Proof, claims_of, prove
from bot.triage.rulebook import RULES_PATH, Rulebook, load_rulebook, read_rule_files
from classifiers.signatures.rule import Rule

_paths = click.argument(
    "paths", metavar="[PATH]...", nargs=-1, type=click.Path(exists=True, path_type=Path)
)
_as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")


@click.group("rules")
def command() -> None:
    """List, check and draft rules for known errors."""


command.add_command(rules_suggest.command, "suggest")


@command.command("list")
@_paths
@_as_json
def list_rules(paths: tuple[Path, ...], as_json: bool) -> None:
    """List rules, and the versions on which each one's example is claimed to fail.

    PATH is a rule file or a folder of them. With none, this lists the rules that ship with reprobot
    and those in ./.github/reprobot/rules.
    """
    rulebook, rules = _load(paths)
    width = max((len(rule.id) for rule in rules), default=0)
    for rule in rules:
        example = rule.example
        if as_json:
            shown = rule.model_dump(mode="json", include={"id", "title", "cause", "labels"})
            claimed = example and {"package": example.package, "versions": example.versions}
            click.echo(json.dumps({**shown, "own": rule in rulebook.own, "example": claimed}))
        else:
            tested = f"{example.package} {', '.join(example.versions)}" if example else "no example"
            click.echo(f"{rule.id:{width}}  {rule.title} {click.style(f'({tested})', dim=True)}")


@command.command("check")
@_paths
@click.option("--id", "ids", metavar="ID", multiple=True, help="Only this rule. Repeatable.")
@click.option("--on", "versions", metavar="VERSION", multiple=True, help="Only on this release.")
@click.option(
    "--allow",
    metavar="PACKAGE",
    multiple=True,
    help="Let examples install this package too, as run.allow does. Repeatable.",
)
@click.option("--no-run", is_flag=True, help="Only check that the files are well formed.")
@_as_json
def check_rules(
    paths: tuple[Path, ...],
    ids: tuple[str, ...],
    versions: tuple[str, ...],
    allow: tuple[str, ...],
    no_run: bool,
    as_json: bool,
) -> None:
    """Prove, in the sandbox, that each example fails as worded and that its fix passes.

    PATH is a rule file or a folder of them. With none, this checks the rules that ship with
    reprobot and those in ./.github/reprobot/rules. Exits with 1 unless every claim holds.
    """
    rulebook, rules = _load(paths)
    if unknown := sorted(set(ids) - {rule.id for rule in rules}):
        raise ReprobotError(f"no rule has the id {', '.join(unknown)}; see `reprobot rules list`")
    rules = [rule for rule in rules if not ids or rule.id in ids]
    claims = [c for c in claims_of(rules, allow) if not versions or c.spec.version in versions]
    if unclaimed := sorted(set(versions) - {claim.spec.version for claim in claims}):
        raise ReprobotError(f"none of these rules claims version {', '.join(unclaimed)}")
    without = sum(rule.example is None for rule in rules)
    click.echo(f"Well formed: {len(rules)}, of which {without} without an example.", err=True)
    if no_run or not claims:
        return
    failed = sum(proof.problem is not None for proof in _prove(claims, rulebook, as_json))
    click.echo(f"{len(claims) - failed} of {len(claims)} claims hold.", err=True)
    if failed:
        raise click.exceptions.Exit(1)


def _load(paths: Sequence[Path]) -> tuple[Rulebook, list[Rule]]:
    here = [Path(RULES_PATH)] if Path(RULES_PATH).is_dir() else []
    rulebook = load_rulebook(read_rule_files(paths or here))
    if rulebook.errors:
        raise ReprobotError("\n".join(rulebook.errors))
    if paths and not rulebook.own:
        raise ReprobotError(f"no rules in {', '.join(map(str, paths))}")
    return rulebook, list(rulebook.own if paths else rulebook.rules)


def _prove(claims: Sequence[Claim], rulebook: Rulebook, as_json: bool) -> list[Proof]:
    lab, proofs, console = Lab(), [], Console(stderr=True)
    lab.check()
    columns = SpinnerColumn(), MofNCompleteColumn(), TextColumn("{task.description}", markup=False)
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as progress:
        task = progress.add_task("", total=len(claims))
        for proof in prove(claims, rulebook, lab, lambda s: progress.update(task, description=s)):
            progress.update(task, advance=1, description="Running examples")
            print(json.dumps(asdict(proof)) if as_json else _in_words(proof), flush=True)
            proofs.append(proof)
    return proofs


def _in_words(proof: Proof) -> str:
    claim = f"{proof.rule} on {proof.package} {proof.version}"
    problem = "".join(letter for letter in proof.problem or "" if letter.isprintable())
    return f"FAIL  {claim}: {problem}" if problem else f"ok    {claim}"
