"""Finds the issues in what GitHub's APIs and CLI return, and says what anything else is."""

from collections.abc import Iterator, Mapping
from typing import Any

from classifiers.issue_schema import MAX_NESTING, IssueFormatError, entries

PULL_REQUEST = "a pull request"

_LISTS = ("items", "issues", "nodes", "edges")
# What else has a title or a body: (the parts of its address, fields that only it has).
_NOT_ISSUES = {
    "a comment": ({"comments"}, {"issue_url", "pull_request_url", "includesCreatedEdit"}),
    PULL_REQUEST: (
        {"pull", "pulls"},
        {"headRefName", "baseRefName", "mergedAt", "mergeable", "isDraft", "merged_at", "diff_url"},
    ),
    "a discussion": ({"discussions"}, {"answer_html_url", "answerChosenAt"}),
    "a milestone": ({"milestone", "milestones"}, {"open_issues", "dueOn"}),
    "a release": ({"releases"}, {"tag_name", "tagName"}),
}
_GRAPHQL_TYPES = {
    "PullRequest": PULL_REQUEST,
    "Discussion": "a discussion",
    "IssueComment": "a comment",
}


def issues_in(value: Any, depth: int = 0) -> Iterator[Any]:
    """The entries of a list, a search result or a GraphQL answer; else the value itself."""
    match value:
        case _ if depth > MAX_NESTING:
            yield value
        case {"data": dict(data)} if "title" not in value:
            found = list(_in_graphql(data, {}, 0))
            yield from found if found or _has_empty_list(data, 0) else [value]
            if found and value.get("errors"):
                yield {"errors": value["errors"]}
        case {"content": {"title": _} as content}:  # an item of a project
            yield {"labels": value["labels"], **content} if "labels" in value else content
        case dict() if key := next((k for k in _LISTS if isinstance(value.get(k), list)), None):
            yield from issues_in(entries(value if key == "edges" else value[key]), depth + 1)
        case [] | [dict() | list(), *_]:
            for entry in value:
                yield from issues_in(entry, depth + 1)
        case _:
            yield value


def _in_graphql(value: Any, around: dict[str, Any], depth: int) -> Iterator[Any]:
    """A query names its fields as it likes. The repository or type may be known only outside."""
    if depth > MAX_NESTING or not isinstance(value, dict | list):
        return
    if isinstance(value, list):
        for child in value:
            yield from _in_graphql(child, around, depth + 1)
    elif ("title" in value or "body" in value) and not {"issues", "items"} & value.keys():
        yield from issues_in(around | value, depth + 1)
    else:
        if "nameWithOwner" in value:
            around = around | {"repository": value["nameWithOwner"]}
        for key, child in value.items():
            kind = key[:1].upper() + key[1:].removesuffix("s")
            inner = {"__typename": "IssueComment" if kind == "Comment" else kind}
            known = inner["__typename"] in _GRAPHQL_TYPES
            yield from _in_graphql(child, around | inner if known else around, depth + 1)


def _has_empty_list(value: Any, depth: int) -> bool:
    children = value.values() if isinstance(value, dict) and depth < MAX_NESTING else ()
    return value == [] or any(_has_empty_list(child, depth + 1) for child in children)


def other_kind(entry: Any) -> str | None:
    """What an entry is, such as PULL_REQUEST, if it shows that it is no issue."""
    match entry:
        case {"pull_request": dict()} | {"isPullRequest": True} | {"state": "MERGED"}:
            return PULL_REQUEST
        case {"issue": dict(issue)}:
            return other_kind({key: issue[key] for key in issue.keys() - {"issue"}})
        case {"id": str(node)} if node.startswith("PR_"):
            return PULL_REQUEST
        case {"__typename": str(name)} | {"type": str(name)} if name in _GRAPHQL_TYPES:
            return _GRAPHQL_TYPES[name] if "__typename" in entry or name == "PullRequest" else None
        case Mapping():
            return _by_fields(entry)
    return None


def _by_fields(entry: Mapping[str, Any]) -> str | None:
    url = str(entry.get("html_url") or entry.get("url") or "")
    part = "comments" if "#issuecomment-" in url else url.rstrip("/").rpartition("/")[0]
    for kind, (parts, keys) in _NOT_ISSUES.items():
        if kind == "a comment" and "title" in entry:
            continue
        if part.rpartition("/")[2] in parts or any(entry.get(key) is not None for key in keys):
            return kind
    return None


def require_issue(entry: Any) -> None:
    """Raises IssueFormatError for an API's error, and for what is known to be no issue."""
    match entry:
        case {"errors": [{"message": str(said)}, *_]} | {"message": str(said)} if not (
            {"title", "body", "issue"} & entry.keys()
        ):
            raise IssueFormatError(f"this is an error message, not an issue: {said[:200]!r}")
    if kind := other_kind(entry):
        raise IssueFormatError(f"this is {kind}, not an issue")
