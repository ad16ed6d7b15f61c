"""A repository's settings, as written in `.github/reprobot.yml`."""

import difflib
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

from markdown_it import MarkdownIt
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)
from pydantic_core import ErrorDetails

from bot.errors import ReprobotError
from bot.yaml_text import MAX_YAML_BYTES, YamlError, line_of, load_yaml
from classifiers.profile import Profile
from classifiers.reading.findings import Detail
from classifiers.signatures.patterns import checked_pattern, found_in
from classifiers.thread import Thread

CONFIG_PATH = ".github/reprobot.yml"
_DISTRIBUTION = r"^[A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9])?$"
_REPOSITORY = r"^([A-Za-z0-9_.-]+/)?[A-Za-z0-9_.-]+$"


class ConfigError(ReprobotError):
    """Names the file, and the line and key of each mistake."""


def _not_a_flag(value: object) -> object:
    if isinstance(value, bool):  # pydantic would take it for 0 or 1
        raise ValueError("must be a number")
    return value


def _self_contained(markdown: str) -> str:
    """An open fence or HTML comment would turn what follows inside out, quoted text included."""
    after = MarkdownIt().parse(f"{markdown}\n\n---")[-1]
    if after.type != "hr" or markdown.rfind("<!--") > markdown.rfind("-->"):
        raise ValueError("a code fence or HTML block is left open")
    return markdown


Count = Annotated[int, Field(ge=1, le=10**7), BeforeValidator(_not_a_flag)]
Distribution = Annotated[str, StringConstraints(strip_whitespace=True, pattern=_DISTRIBUTION)]
Repository = Annotated[str, StringConstraints(strip_whitespace=True, pattern=_REPOSITORY)]
Label = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=50)]
Pattern = Annotated[
    str, StringConstraints(min_length=1, max_length=200), AfterValidator(checked_pattern)
]
Markdown = Annotated[
    str,
    StringConstraints(strip_whitespace=True, max_length=2000),
    AfterValidator(_self_contained),
]
Outcome = Literal[
    "reproduced",
    "fixed",
    "regression",
    "not_reproduced",
    "different_error",
    "changes",
    "known_error",
    "same_error",
    "similar",
    "questions",
    "requested",
]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _as_people_write(cls, given: Any) -> Any:
        """A key left empty means its default, and a single value stands for a list of one."""
        if not isinstance(given, dict):
            return given
        lists = {name for name, f in cls.model_fields.items() if get_origin(f.annotation) is tuple}
        return {
            key: [value] if key in lists and isinstance(value, str) else value
            for key, value in given.items()
            if value is not None or key not in cls.model_fields
        }


class Stages(Section):
    labels: bool = True
    """Set labels."""
    related: bool = True
    """Link earlier issues."""
    ask: bool = True
    """Ask for missing details and set the waiting label."""
    run: bool = True
    """Run the reporter's code."""
    bisect: bool = True
    """Search for the release, and the commit, that fixed or broke it."""
    commits: bool = True
    """Keep a clone, to run the default branch and its commits."""
    fixes: bool = True
    """Try suggested fixes."""
    diagnose: bool = True
    """After the first comment, look for a workaround, the conditions and the place."""
    minimise: bool = True
    """After the first comment, make a minimal example and a regression test."""
    comment: bool = True
    """Post the comment."""


class VerdictLabels(Section):
    reproduced: Label | None = None
    """Set when the report was reproduced."""
    regression: Label | None = None
    """Set when an earlier release was seen to work."""
    fixed_in_newest: Label | None = None
    """Set when it fails on the reported version and passes on the newest."""


class Labels(Section):
    precision: float = Field(0.9, ge=0.5, le=1)
    """Apply a label only where this precision was reached on recent history."""
    map: dict[str, Label] = {}
    """The repository's label for each of the bot's names, such as `bug: "type:bug"`."""
    waiting: Label | None = None
    """Set while the comment asks for details. By default, one such as needs-info."""
    version: Literal["reported", "newest_reproducing"] = "reported"
    """Which version a version label names."""
    verdicts: VerdictLabels = VerdictLabels()
    clear: Label | None = None
    """Removed once the bot has labelled the issue, such as Needs Triage."""
    create: bool = False
    """Create a label that the repository lacks."""
    suggest: bool = True
    """Offer likely labels below the precision as GitHub's suggestions, where it has them."""
    type: bool = True
    """Set the issue type, where the repository uses types."""


class Owners(Section):
    assign: bool = False
    """Assign an unassigned issue to the first person among its owners in CODEOWNERS."""


class Ask(Section):
    details: tuple[Detail, ...] = ("version", "python", "os", "hardware", "code", "traceback")
    """What the bot may ask for."""
    maintainers: bool = False
    """Also ask people who have the triage role or higher."""
    how: dict[Detail, Markdown] = {}
    """How a reporter gets each detail, such as `version: "Run sklearn.show_versions()"`."""
    remind_after_days: Annotated[int, Field(ge=1, le=365), BeforeValidator(_not_a_flag)] | None = (
        None
    )
    """Remind a silent reporter once, after this many days."""
    reminder: Markdown | None = None
    """The text of that reminder."""


class Comment(Section):
    when: tuple[Outcome, ...] = tuple(o for o in get_args(Outcome) if o != "similar")
    """The outcomes that are worth a public comment. `requested`: only when a maintainer asks."""
    opening: Markdown | None = None
    """Stands at the top of the comment."""
    closing: Markdown | None = None
    """Stands at the end of the comment."""


class Run(Section):
    allow: tuple[Distribution, ...] = ()
    """Packages that may be installed, beside the default allow-list."""
    packaging: bool = True
    """Also allow what the repository's packaging files name."""
    who: Literal["everyone", "triage", "write"] = "everyone"
    """The role whose code is run unasked. Anyone else's waits for a maintainer's /triage."""
    seconds: Count = 60
    """Time limit of one run."""
    budget: Count = 300
    """Seconds for all of one report's runs."""
    diagnose_seconds: Count = 120
    """Time budget of the search for a workaround, the conditions and the place."""
    minimise_seconds: Count = 120
    """Time budget of the minimal example and the regression test."""
    memory_mb: int = Field(4096, ge=64)
    """Memory limit of one run."""
    nightly: Distribution | None = None
    """The distribution that holds nightly builds, such as tf-nightly."""
    nightly_index: Annotated[str, StringConstraints(pattern=r"^https?://\S+$")] | None = None
    """The index that has them, if not the usual one. The operator must allow it."""


class Skip(Section):
    bots: bool = True
    """Skip issues that bots opened."""
    titles: Annotated[tuple[Pattern, ...], Field(max_length=50)] = ()
    """Skip titles in which one of these regular expressions is found, in any case."""


class Sweep(Section):
    on_release: bool = False
    """Sweep the open backlog when the library has a new release."""
    minutes: Count = 60
    """Time budget of one sweep."""


class Verify(Section):
    pull_requests: bool = False
    """Report in a check run whether a pull request fixes the issue that it names."""
    closed_issues: bool = False
    """Run an issue on the default branch when it is closed, and say so if it still fails."""
    test_seconds: Count = 60
    """Time budget of the library's own tests, for one patch."""


class Model(Section):
    enabled: bool = False
    """Let the operator's language model propose a script, a workaround or a patch."""
    private: bool = False
    """Also where the repository is not known to be public."""


class Config(Section):
    """A repository's settings for reprobot. All are optional."""

    package: Distribution | None = None
    """The library under test, by its distribution name."""
    shadow: bool = False
    """Record everything and post nothing."""
    upstreams: tuple[Repository, ...] = ()
    """Other stored repositories, as OWNER/NAME, whose issues may be linked."""
    stages: Stages = Stages()
    labels: Labels = Labels()
    owners: Owners = Owners()
    ask: Ask = Ask()
    comment: Comment = Comment()
    run: Run = Run()
    skip: Skip = Skip()
    sweep: Sweep = Sweep()
    verify: Verify = Verify()
    model: Model = Model()
    profile: Profile | None = None
    """What is known of the library. Each key replaces that of the shipped profile."""

    @property
    def comments_unasked(self) -> bool:
        """Whether the bot may ever comment without a maintainer's word."""
        return self.stages.comment and bool(set(self.comment.when) - {"requested"})


def parse_config(text: str | bytes, name: str = CONFIG_PATH) -> Config:
    try:
        document = load_yaml(text)
        return Config.model_validate({} if document is None else document)
    except YamlError as error:
        raise ConfigError(f"{name}: {error}") from error
    except ValidationError as error:
        mistakes = (f"line {line_of(text, m['loc'])}: {_explain(m)}" for m in error.errors()[:5])
        raise ConfigError(f"{name}: {'; '.join(mistakes)}") from error


def read_config(path: Path) -> Config:
    with path.open("rb") as opened:
        return parse_config(opened.read(MAX_YAML_BYTES + 1), str(path))


def skip_reason(config: Config, thread: Thread) -> str | None:
    """Why the configuration leaves this issue out of triage and training, if it does."""
    if config.skip.bots and thread.by_bot:
        return "a bot opened it"
    for pattern in config.skip.titles:
        if found_in([f"(?i){pattern}"], thread.title):
            return f"its title matches {pattern}"
    return None


def _explain(mistake: ErrorDetails) -> str:
    key = ".".join(str(part)[:60] for part in mistake["loc"] if part != "[key]")
    given = repr(mistake["input"])[:60]
    match mistake["type"]:
        case "extra_forbidden":
            return f"`{key}` is not a setting{_nearest(mistake['loc'])}"
        case "model_type" | "dict_type":
            return f"{f'`{key}`' if key else 'the file'} must hold `key: value` lines, not {given}"
        case "missing":
            return f"`{key}` is needed"
        case "tuple_type":
            return f"`{key}` must be a list, not {given}"
        case "string_type":
            return f"`{key}` must be text, not {given}; put it in quotes"
        case "string_pattern_mismatch":
            wanted = "OWNER/NAME" if key.startswith("upstreams") else "a package's bare name"
            return f"`{key}` must be {wanted}, not {given}"
        case "string_too_long":
            return f"`{key}` is longer than the limit of {mistake['ctx']['max_length']} characters"
        case "value_error":
            return f"`{key}`: {mistake['msg'].removeprefix('Value error, ')}"
    return f"`{key}`: {mistake['msg'].removeprefix('Input ')}, not {given}"


def _nearest(location: tuple[int | str, ...]) -> str:
    section: Any = Config
    for part in location[:-1]:
        if isinstance(part, str):
            section = section.model_fields[part].annotation
            section = next(iter(get_args(section)), section)  # of a list, or of an optional one
    close = difflib.get_close_matches(str(location[-1]).lower()[:60], section.model_fields, n=1)
    return f" (did you mean `{close[0]}`?)" if close else ""
