import pytest
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from bot.repro.environments.allow_list import is_allowed
from bot.repro.environments.companions import matching_range, variables_for, with_undeclared


@pytest.mark.parametrize(
    ("package", "version", "asked", "installed"),
    [
        ("tensorflow", "2.2.0", ["keras"], ["keras"]),
        ("tensorflow", "2.15.1", ["keras"], []),
        (
            "tensorflow",
            "2.18.0",
            ["tensorflow-probability"],
            ["tensorflow-probability", "tf-keras"],
        ),
        ("keras", "3.5.0", [], ["tensorflow"]),
        ("keras", "3.5.0", ["jax"], ["jax", "jaxlib"]),
        ("keras", "2.13.1", ["jax"], ["jax", "jaxlib", "tensorflow"]),
        ("tensorflow-addons", "0.16.1", [], ["tensorflow"]),
        ("pandas", "2.2.0", [], []),
    ],
)
def test_undeclared_needs_are_added(package, version, asked, installed):
    assert with_undeclared(package, Version(version), asked) == installed


@pytest.mark.parametrize(
    ("package", "version", "companion", "suits", "does_not"),
    [
        ("tensorflow", "2.4.4", "tensorflow-addons", "0.12.1", "0.15.0"),
        ("tensorflow", "2.15.1", "tensorflow-probability", "0.23.0", "0.24.0"),
        ("tensorflow", "2.16.2", "tf-keras", "2.16.0", "2.17.0"),
        ("tensorflow", "2.1.4", "keras", "2.3.1", "2.4.3"),
        ("keras", "2.12.0", "tensorflow", "2.12.1", "2.13.0"),
    ],
)
def test_companions_match_the_minor_release_not_the_date(
    package, version, companion, suits, does_not
):
    versions = SpecifierSet(matching_range(companion, package, Version(version)))
    assert suits in versions
    assert does_not not in versions


def test_keras_is_pointed_at_the_backend_that_is_there():
    assert variables_for({"keras", "jax"}) == (("KERAS_BACKEND", "jax"),)
    assert variables_for({"keras", "jax", "tensorflow"}) == ()


def test_the_allow_list_ignores_spelling():
    assert is_allowed("Scikit_Learn")
    assert is_allowed("own.tools", ["Own-Tools"])
    assert not is_allowed("tensorfIow")
