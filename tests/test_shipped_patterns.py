"""The product loads its own rules and profiles without compiling their patterns."""

import pytest
import yaml

from bot.resources import resource
from classifiers.profile import Profile
from classifiers.signatures.rule import parse_rules


@pytest.mark.parametrize(
    "path", sorted(resource("data/signatures").glob("*.yaml")), ids=lambda path: path.name
)
def test_a_shipped_rule_passes_the_checks_that_a_repositorys_must(path):
    assert parse_rules(yaml.safe_load(path.read_bytes()), path.name)[1] == []


@pytest.mark.parametrize(
    "path", sorted(resource("data/profiles").glob("*.yaml")), ids=lambda path: path.name
)
def test_a_shipped_profile_does_too(path):
    assert Profile(**yaml.safe_load(path.read_bytes())) != Profile()
