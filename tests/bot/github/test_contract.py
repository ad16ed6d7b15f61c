"""The `github` fixture checks every test's requests and answers. These check the check."""

import graphql
import pytest

from bot.github import access, history, issue_past
from tests.fake_github import contract
from tests.fake_github.model import Exchange
from tests.tools import lacking

COMMENTS = "/api/v3/repos/o/r/issues/1/comments"


@pytest.mark.parametrize(
    ("exchange", "said"),
    [
        (("GET", "/api/v3/repos/o/r/invented", {}, None, None, 200, {}), "no such operation"),
        (("GET", COMMENTS, {"order": "asc"}, None, None, 200, []), "no such parameter"),
        (("POST", COMMENTS, {}, {"text": "Hi"}, None, 403, {}), "'body' is a required"),
        (("GET", COMMENTS, {}, None, None, 200, [{"id": 1}]), "the answer"),
        (("GET", COMMENTS, {}, None, None, 201, []), "no such status"),
    ],
)
def test_a_departure_from_the_description_is_caught(exchange, said):
    if not contract.description():
        lacking("GitHub's OpenAPI description is fetched with npm")
    assert said in contract.violations([Exchange(*exchange, faulty=False)])[0]


@pytest.mark.parametrize(
    "query",
    [history.MARKS_QUERY, history.COUNT_QUERY, access.VIEWER_QUERY, issue_past.PAST_QUERY],
    ids=["marks", "count", "viewer", "past"],
)
def test_the_graphql_queries_fit_the_schema(query):
    if not contract.graphql_schema():
        lacking("GitHub's GraphQL schema is fetched with npm")
    assert graphql.validate(contract.graphql_schema(), graphql.parse(query)) == []
