"""The format of a rule file. docs/rules.md explains each key."""

import ast
from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self, get_origin

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from classifiers.reading.distributions import canonical
from classifiers.reading.findings import Topic
from classifiers.reading.suggestion import Rewrite
from classifiers.signatures.patterns import SHIPPED, checked_pattern, found_in, rewritten, search


def _quoted(given: Any) -> Any:
    if isinstance(given, int | float):
        raise ValueError("put the version in quotes, or YAML reads 2.10 as 2.1")
    return given


def _requirement(text: str) -> str:
    if Requirement(text).url:
        raise ValueError("a requirement names a release, not an address")
    return text


def _python_source(code: str) -> str:
    try:
        ast.parse(code)
    except (SyntaxError, RecursionError, MemoryError) as error:
        raise ValueError(f"not valid Python: {error}") from error
    return code


def _specifier(text: str) -> str:
    SpecifierSet(text)
    return text


def _text(limit: int) -> StringConstraints:
    return StringConstraints(strip_whitespace=True, min_length=1, max_length=limit)


Pattern = Annotated[str, StringConstraints(min_length=1), AfterValidator(checked_pattern)]
Patterns = Annotated[tuple[Pattern, ...], Field(max_length=20)]
Package = Annotated[str, StringConstraints(pattern=r"^\w[\w.-]*$"), AfterValidator(canonical)]
Release = Annotated[str, BeforeValidator(_quoted), AfterValidator(lambda v: str(Version(v)))]
Releases = Annotated[str, BeforeValidator(_quoted), AfterValidator(_specifier)]
Pin = Annotated[str, _text(200), AfterValidator(_requirement)]
Code = Annotated[str, StringConstraints(max_length=10_000), AfterValidator(_python_source)]


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _one_for_many(cls, given: Any) -> Any:
        """A single value stands for a list of one, and an empty key for its default."""
        if not isinstance(given, dict):
            return given
        lists = {name for name, f in cls.model_fields.items() if get_origin(f.annotation) is tuple}
        return {
            key: [value] if key in lists and not isinstance(value, list | tuple) else value
            for key, value in given.items()
            if value is not None
        }


class Wording(_Part):
    pattern: Pattern
    versions: Releases = ""  # of the example's package, that word it this way

    @model_validator(mode="before")
    @classmethod
    def _from_pattern(cls, given: Any) -> Any:
        return {"pattern": given} if isinstance(given, str) else given

    def is_used_by(self, version: str) -> bool:
        return SpecifierSet(self.versions).contains(version, prereleases=True)


class RuleRewrite(_Part):
    pattern: Pattern
    replacement: Annotated[str, StringConstraints(max_length=500)]


class RuleExample(_Part):
    package: Package
    versions: tuple[Release, ...] = Field(min_length=1, max_length=12)
    code: Code
    requirements: tuple[Pin, ...] = ()


class RuleFix(_Part):
    rewrites: tuple[RuleRewrite, ...] = Field((), max_length=10)
    code: Code | None = None
    requirements: tuple[Pin, ...] = ()
    variables: dict[Annotated[str, StringConstraints(pattern=r"^[A-Z][A-Z0-9_]*$")], str] = {}


class Rule(_Part):
    id: Annotated[str, StringConstraints(pattern=r"^[a-z0-9]+(-[a-z0-9]+)*$", max_length=80)]
    title: Annotated[str, _text(120)]
    cause: Literal["usage", "library", "environment"] = "usage"
    explanation: Annotated[str, _text(1500)]
    advice: Annotated[str, _text(1500)]
    labels: tuple[Annotated[str, _text(50)], ...] = ()
    needs_hardware: bool = False
    errors: tuple[Wording, ...] = Field((), max_length=20)
    output: Patterns = ()
    evidence: Patterns = ()
    only_in_traceback: bool = False
    unless: Patterns = ()
    topics: tuple[Topic, ...] = ()
    applies_to: dict[Package, Releases] = {}
    example: RuleExample | None = None
    fix: RuleFix = RuleFix()

    @model_validator(mode="after")
    def _is_whole(self, info: ValidationInfo) -> Self:
        if info.context == SHIPPED:
            return self
        if not self.errors and not self.output:
            raise ValueError("needs `errors` or `output`, to know the error by")
        if any(found_in([p], "") for p in (*(w.pattern for w in self.errors), *self.output)):
            raise ValueError("a pattern under `errors` or `output` matches every report")
        if self.only_in_traceback and not self.evidence:
            raise ValueError("`only_in_traceback` needs `evidence`")
        if self.example and not self.errors:
            raise ValueError("`example` needs `errors`, to check its failure against")
        if self.example and not (self.fixed_code or self.fix.requirements or self.fix.variables):
            raise ValueError("`example` needs a `fix` that changes its code, pins or variables")
        return self

    @property
    def rewrites(self) -> tuple[Rewrite, ...]:
        return tuple(Rewrite(each.pattern, each.replacement) for each in self.fix.rewrites)

    @property
    def fixed_code(self) -> str | None:
        if self.example is None:
            return None
        fixed = self.fix.code or rewritten(self.example.code, self.rewrites)
        return fixed if fixed != self.example.code else None

    def wordings_in(self, error: str) -> list[Wording]:
        """Those found in "Type: message". Raises TimeoutError if a pattern is too slow."""
        return [wording for wording in self.errors if search(wording.pattern, error)]


def parse_rules(
    document: Any, file_name: str, context: str | None = None
) -> tuple[list[Rule], list[str]]:
    """The good rules of a file that holds one or a list, and a message for each mistake."""
    entries = document if isinstance(document, list) else [] if document is None else [document]
    rules: list[Rule] = []
    mistakes: list[str] = []
    for position, entry in enumerate(entries, start=1):
        try:
            rules.append(Rule.model_validate(entry, context=context))
        except ValidationError as error:
            name = entry.get("id") if isinstance(entry, dict) else None
            where = f"{file_name}: rule {str(name or position)[:80]}"
            mistakes += (f"{where}: {mistake}" for mistake in _mistakes(error))
    return rules, mistakes


def _mistakes(error: ValidationError) -> Iterator[str]:
    plain = {
        "missing": "is required",
        "extra_forbidden": "is not a key of a rule",
        "model_type": "should be a mapping of keys to values",
    }
    for detail in error.errors()[:5]:
        key = ".".join(str(part)[:40] for part in detail["loc"])
        message = plain.get(detail["type"]) or detail["msg"].removeprefix("Value error, ")
        yield f"`{key}`: {message}" if key else message
