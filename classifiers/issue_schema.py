"""The fields of an issue's JSON, under the names of GitHub's REST API, GraphQL API and CLI."""

import math
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    AfterValidator,
    AliasChoices,
    AliasPath,
    BaseModel,
    BeforeValidator,
    Field,
    TypeAdapter,
    ValidationError,
    model_validator,
)

MAX_NAME = 200
MAX_TITLE = 10_000
MAX_BODY = 1_000_000
MAX_COMMENTS = 10_000
MAX_LABELS = 1_000
MAX_NUMBER = 2**31 - 1
MAX_NESTING = 20

T = TypeVar("T")

_FOUND = {dict: "an object", list: "a list", str: "text", bool: "true or false", type(None): "null"}
_WANTED = {"string": "text", "list": "a list", "dict": "an object", "model": "an object"}


class IssueFormatError(ValueError):
    """The message names the field and what is wrong with it."""


def _or_null(value: Any) -> Any:
    """Data frames write NaN for a missing value."""
    return None if isinstance(value, float) and math.isnan(value) else value


def _text(value: Any) -> Any:
    if isinstance(value, str):  # half of a surrogate pair can be written in JSON, but not stored
        wide = not value.isascii() and value.encode("utf-16", "surrogatepass")
        return wide.decode("utf-16", "replace") if wide else value
    return "" if _or_null(value) is None else str(value) if type(value) in (int, float) else value


def _name(value: Any) -> Any:
    return _text(value.get("name") if isinstance(value, Mapping) else value)


def _number(value: Any) -> Any:
    if isinstance(value, str):
        return value.strip().removeprefix("#") or None
    return str(value) if isinstance(value, bool) else _or_null(value)


def _state(value: Any) -> str:
    return str(_text(value)).strip().lower() or "open"


def _time(value: Any) -> str | None:
    """As GitHub writes it. A time with no zone is taken to be in UTC."""
    written = str(_text(value)).strip()
    if not written or written.startswith("0001-01-01"):  # the GitHub CLI's "never"
        return None
    try:
        if type(value) in (int, float):
            parsed = datetime.fromtimestamp(value / 1000 if value > 1e11 else value, UTC)
        else:
            parsed = datetime.fromisoformat(written.removesuffix(" UTC"))
        parsed = parsed.astimezone(UTC) if parsed.tzinfo else parsed
    except (ValueError, OverflowError, OSError):
        raise ValueError(
            f"must be a date such as 2024-05-17T09:30:00Z, not {written[:40]!r}"
        ) from None
    return parsed.replace(tzinfo=None).isoformat(timespec="seconds") + "Z"


def entries(value: Any) -> Any:
    """The entries of a list or of a GraphQL connection, without nulls."""
    match value:
        case {"nodes": nodes}:
            return entries(nodes)
        case {"edges": list(edges)}:
            return entries([edge.get("node") for edge in edges if isinstance(edge, Mapping)])
        case list():
            return [entry for entry in value if entry is not None]
    return [] if _or_null(value) is None else value


def _repository(name: str) -> str:
    parts = name.strip().split("/")
    plain = all(c.isalnum() or c in "_.+-/" for c in name.strip())
    if name.strip() and (not plain or len(parts) > 2 or {"", ".", ".."} & {*parts}):
        raise ValueError(f"must be OWNER/NAME or NAME, not {name[:60]!r}")
    return name.strip()


def _shallow(value: Any, depth: int = 0) -> Any:
    if depth > MAX_NESTING:
        raise ValueError(f"is nested more than {MAX_NESTING} levels deep")
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            _shallow(child, depth + 1)
    return _or_null(value)


def _under(*keys: str | AliasPath, default: Any = None) -> Any:
    return Field(default, validation_alias=AliasChoices(*keys))


_Name = Annotated[str, Field(max_length=MAX_NAME), BeforeValidator(_name)]
_Word = Annotated[_Name, AfterValidator(lambda word: word or None)]
_Reason = Annotated[_Name, AfterValidator(lambda word: word.lower() or None)]
_Body = Annotated[str, Field(max_length=MAX_BODY), BeforeValidator(_text)]
_Number = Annotated[Annotated[int, Field(ge=0, le=MAX_NUMBER)] | None, BeforeValidator(_number)]
_Time = Annotated[str | None, BeforeValidator(_time)]
_Flag = Annotated[bool, BeforeValidator(lambda flag: _or_null(flag) or False)]


class User(BaseModel, frozen=True):
    name: _Name = _under("login", default="")
    kind: Any = _under("type", "__typename")
    is_bot: Any = None

    @model_validator(mode="before")
    @classmethod
    def _from_login(cls, value: Any) -> Any:
        return value if isinstance(value, Mapping) else {"login": value}

    @property
    def login(self) -> str:
        """The CLI writes an App as app/NAME."""
        return f"{self.name[4:]}[bot]" if self.name.startswith("app/") else self.name

    @property
    def is_unmarked_bot(self) -> bool:
        return (self.kind == "Bot" or self.is_bot is True) and not self.login.endswith("[bot]")


class Post(BaseModel):
    body: _Body = _under("body", "bodyText", "body_text", "description", default="")
    user: User = _under("user", "author", default=User.model_construct())
    author_association: _Word = _under("author_association", "authorAssociation")
    created_at: _Time = _under("created_at", "createdAt")


class ReactionGroup(BaseModel):
    content: Any = None
    count: _Number = _under(AliasPath("users", "totalCount"), AliasPath("reactors", "totalCount"))


class CommentFields(Post):
    id: Any = _under("databaseId", "id")
    url: Annotated[str, Field(max_length=2_000), BeforeValidator(_text)] = _under("html_url", "url")
    thumbs_up: _Number = _under(AliasPath("reactions", "+1"))
    reaction_groups: Annotated[list[ReactionGroup], BeforeValidator(entries)] = _under(
        "reactionGroups", default=()
    )
    minimized: Any = _under("minimized", "isMinimized")
    minimized_reason: _Reason = _under(AliasPath("minimized", "reason"), "minimizedReason")


Comments = Annotated[
    list[Annotated[CommentFields, BeforeValidator(lambda c: {"body": c} if type(c) is str else c)]],
    Field(max_length=MAX_COMMENTS),
    BeforeValidator(entries),
]


class IssueFields(Post):
    number: _Number = None
    title: Annotated[str, Field(max_length=MAX_TITLE), BeforeValidator(_text)] = ""
    comments: Comments = _under("comments", default=())
    labels: Annotated[list[_Name], Field(max_length=MAX_LABELS), BeforeValidator(entries)] = _under(
        "labels", default=()
    )
    issue_type: _Word = _under("type", "issueType")
    state: Annotated[Literal["open", "closed"], BeforeValidator(_state)] = "open"
    state_reason: _Reason = _under("state_reason", "stateReason")
    updated_at: _Time = _under("updated_at", "updatedAt")
    closed_at: _Time = _under("closed_at", "closedAt")
    duplicate_of: _Number = None
    locked: _Flag = _under("locked", "isLocked", default=False)
    labels_as_of: _Word = _under("labels_as_of")
    fix: Annotated[dict[Any, Any] | None, BeforeValidator(lambda fix: _shallow(fix))] = None


ISSUE = TypeAdapter(IssueFields)
COMMENTS = TypeAdapter[list[CommentFields]](Comments)
REPOSITORY = TypeAdapter[str](Annotated[_Name, AfterValidator(_repository)])


def validated(adapter: TypeAdapter[T], value: object, name: str) -> T:
    """Raises IssueFormatError for the first mistake. `name` is what the whole value is called."""
    try:
        return adapter.validate_python(value)
    except ValidationError as error:
        mistake = error.errors()[0]
    place = "".join(f" {p + 1}" if isinstance(p, int) else f": {p}" for p in mistake["loc"])
    kind, given, context = mistake["type"], mistake["input"], mistake.get("ctx", {})
    if kind == "value_error":
        cause = str(context["error"])
    elif kind.endswith("too_long"):
        unit = "characters" if isinstance(given, str) else "entries"
        cause = f"has {len(given):,} {unit}; the limit is {context['max_length']:,}"
    elif kind.startswith(("int", "greater", "less", "finite")):
        cause = f"must be a whole number from 0 to {MAX_NUMBER:,}"
    elif kind == "literal_error":
        cause = f"must be open or closed, not {given[:40]!r}"
    else:
        wanted = _WANTED.get(kind.partition("_")[0], "true or false")
        cause = f"must be {wanted}, not {_FOUND.get(type(given), 'a number')}"
    place = place[2:] if place.startswith(":") else name + place
    raise IssueFormatError(f"{place.replace('comments ', 'comment ')} {cause}")
