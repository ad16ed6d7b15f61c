"""Loads the rules that ship with reprobot, and a repository's own."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path

import yaml

from bot.errors import ReprobotError
from bot.resources import resource
from bot.text_encoding import decode
from bot.yaml_text import MAX_YAML_BYTES, YamlError, load_yaml
from classifiers.signatures.patterns import SHIPPED
from classifiers.signatures.rule import Rule, parse_rules
from classifiers.signatures.rulebook import Rulebook

__all__ = ["RULES_PATH", "Rulebook", "load_rulebook", "read_rule_files"]

RULES_PATH = ".github/reprobot/rules"
MAX_RULE_FILES = 50
MAX_OWN_RULES = 200


def load_rulebook(rule_files: Mapping[str, str]) -> Rulebook:
    """`rule_files` is YAML by file name. A mistake costs its own rule only, and is in `errors`."""
    return _rulebook(tuple(sorted(rule_files.items())))


def read_rule_files(paths: Sequence[Path]) -> dict[str, str]:
    """The text of each file, and of the YAML files in each folder, by path."""
    files = {}
    for path in paths:
        inside = (*path.glob("*.yaml"), *path.glob("*.yml"))
        for file in inside if path.is_dir() else (path,):
            with file.open("rb") as stream:
                # Enough to be refused for its size, at four bytes to a character.
                files[str(file)] = decode(stream.read(4 * MAX_YAML_BYTES + 8))
    return files


@lru_cache(maxsize=64)
def _rulebook(files: tuple[tuple[str, str], ...]) -> Rulebook:
    own: dict[str, Rule] = {}
    errors = []
    for position, (name, text) in enumerate(files):
        if position >= MAX_RULE_FILES:
            errors.append(f"{name}: left out, with those after it: over {MAX_RULE_FILES} files")
            break
        rules, mistakes = _read(name, text, room=MAX_OWN_RULES - len(own))
        errors += mistakes
        for rule in rules:
            if own.setdefault(rule.id, rule) is not rule:
                errors.append(f"{name}: rule {rule.id}: `id`: another rule already has it")
    return Rulebook(_shipped_rules(), tuple(own.values()), errors)


def _read(name: str, text: str, room: int) -> tuple[list[Rule], list[str]]:
    try:
        document = load_yaml(text)
    except YamlError as error:
        return [], [f"{name}: {error}"]
    if (len(document) if isinstance(document, list) else 1) > room:
        return [], [f"{name}: left out: over the limit of {MAX_OWN_RULES} rules in all"]
    return parse_rules(document, name)


@cache
def _shipped_rules() -> tuple[Rule, ...]:
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    shipped: list[Rule] = []
    for path in sorted(resource("data/signatures").glob("*.yaml")):
        rules, mistakes = parse_rules(yaml.load(path.read_bytes(), loader), path.name, SHIPPED)
        if mistakes:
            raise ReprobotError("\n".join(mistakes))
        shipped += rules
    return tuple(shipped)
