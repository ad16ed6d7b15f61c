import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from bot.config import Config, ConfigError, parse_config, skip_reason
from classifiers.thread import Thread

DOCS = Path(__file__).parents[2] / "docs"
TEXT = "package: keras\nlabels:\n  waiting: détails requis\nrun:\n  allow: [einops]\n"
LAUGHS = "a0: &a0 [x, x, x, x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 5)}]\n" for n in range(20)
)


@pytest.mark.parametrize(
    "saved",
    [
        *(TEXT.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252")),
        TEXT.replace("\n", "\r\n"),
        TEXT.replace(" ", "\xa0"),
        f"\ufeff---\n\n{TEXT}stages:\nshadow: null\n---\n",
        TEXT.replace("[einops]", "einops"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(saved):
    config = parse_config(saved)
    assert (config.package, config.labels.waiting) == ("keras", "détails requis")
    assert config == parse_config(TEXT)


@pytest.mark.parametrize("text", ["", "# nothing yet\n", "---\n"])
def test_an_empty_file_means_the_defaults(text):
    assert parse_config(text) == Config()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (
            "labels:\n  precison: 0.8",
            "`labels.precison` is not a setting (did you mean `precision`?)",
        ),
        (
            "labels: {precision: 90}",
            "`labels.precision`: should be less than or equal to 1, not 90",
        ),
        ("labels: {waiting: 2.10}", "`labels.waiting` must be text, not 2.1; put it in quotes"),
        ("run: {allow: ['--index-url=x']}", "`run.allow.0` must be a package's bare name"),
        ("run: {seconds: yes}", "`run.seconds`"),
        ("stages: off", "`stages` must hold `key: value` lines"),
        ("skip: {titles: ['(']}", "`skip.titles.0`: not a regular expression"),
        ("- shadow", "the file must hold `key: value` lines"),
        ("shadow: true\nshadow: false", "line 2: `shadow` is set twice"),
        ("run:\n\tseconds: 5", "line 2: a tab; indent with spaces"),
        ("shadow: true\n---\nshadow: false", "several YAML documents"),
        ("package: 2021-13-01", "put it in quotes"),
        ("package: !!python/name:os.system", "line 1: could not determine a constructor"),
        ("\npackage: a\x07", "line 2: a control character"),
        pytest.param("[" * 5000, "nested deeper than the limit of 20", id="deep"),
        pytest.param(LAUGHS, "more than the limit of 20,000 values", id="aliases"),
        pytest.param("#" * 200_000, "larger than the limit of 128 KB", id="large"),
    ],
)
def test_a_mistake_is_named_with_its_place(text, said):
    with pytest.raises(ConfigError, match=r"^\.github/reprobot\.yml: ") as raised:
        parse_config(text)
    assert said in str(raised.value)


PIECES = ["run", "allow", "labels", "map", ": ", "\n", "  ", "- ", "[", "]", "{", "}", "&a ", "*a"]


@given(
    st.binary()
    | st.lists(st.sampled_from([*PIECES, "!!set ", "!!int ", "<<", "? ", "1"])).map("".join)
)
def test_anything_gives_a_configuration_or_a_message(content):
    try:
        assert isinstance(parse_config(content), Config)
    except ConfigError as error:
        assert str(error).startswith(".github/reprobot.yml: ")


def test_a_slow_title_pattern_gives_up():
    config = parse_config("skip: {titles: ['(a|aa)+$', 'A!']}")
    assert skip_reason(config, Thread("o/r", 1, "a" * 200 + "!")) == "its title matches A!"


def keys(section, prefix=""):
    for name, field in section.model_fields.items():
        if isinstance(field.default, BaseModel):
            yield from keys(field.annotation, f"{prefix}{name}.")
        else:
            yield prefix + name


def test_every_setting_is_documented_and_every_example_is_valid():
    page = (DOCS / "configuration.md").read_text("utf-8")
    assert [key for key in keys(Config) if f"`{key}`" not in page] == []
    examples = [block.partition("```")[0] for block in page.split("```yaml\n")[1:]]
    assert examples
    assert all(parse_config(example) != Config() for example in examples)


def test_the_published_schema_is_current():
    """To renew it, write out `Config.model_json_schema()` with an indent of 2."""
    assert json.loads((DOCS / "reprobot.schema.json").read_bytes()) == Config.model_json_schema()
