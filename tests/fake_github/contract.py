"""Checks what passed between reprobot and the fake against GitHub's published descriptions."""

import functools
import json
import re

import graphql
from jsonschema import Draft7Validator
from jsonschema.exceptions import best_match

from tests.tools import npm_file

# Answers that any endpoint can give, and that the description lists for only some.
ANYWHERE = {301, 307, 401, 403, 404, 410}
# GitHub puts this cursor in its own links, and does not describe it.
UNDESCRIBED = {("/repos/{owner}/{repo}/issues", "after")}

_checked = set()


@functools.cache
def description():
    path = npm_file("@octokit/openapi@24.0.0", "generated/api.github.com.json")
    return path and json.loads(path.read_bytes(), object_hook=_as_json_schema)


@functools.cache
def graphql_schema():
    path = npm_file("@octokit/graphql-schema@16.0.0", "schema.graphql")
    return path and graphql.build_schema(path.read_text("utf-8"), assume_valid=True)


def violations(exchanges):
    found = []
    for exchange in exchanges:
        shape = re.sub(r"\d+", "0", repr((exchange.method, exchange.path, exchange.query)))
        shape += repr((exchange.status, _outline(exchange.body), _outline(exchange.answer)))
        if exchange.path.startswith("/api/v3/") and not exchange.faulty and shape not in _checked:
            wrong = [f"{exchange.method} {exchange.path}: {v}" for v in _violations(exchange)]
            found += wrong
            _checked.update([] if wrong else [shape])
    return found


def _as_json_schema(node):
    if {"$ref": "#/components/schemas/enterprise"} in node.get("allOf", ()):
        node["anyOf"] = node.pop("allOf")  # it has an account be both a user and an enterprise
    if node.get("nullable") is True:
        return {"anyOf": [{"type": "null"}, {**node, "nullable": False}]}
    if isinstance(node.get("oneOf"), list):  # GitHub's alternatives overlap
        node["anyOf"] = node.pop("oneOf")
    return node


def _outline(value):
    if isinstance(value, dict):
        return {key: _outline(item) for key, item in value.items()}
    if isinstance(value, list):
        return sorted({repr(_outline(item)) for item in value[:3]})
    return type(value).__name__


@functools.cache
def _templates():
    def pattern(template):
        slashed = re.sub(r"\{(path|ref)\}|(?<=labels/)\{name\}", ".+", template)
        return re.compile(re.sub(r"\{[^}]+\}", "[^/]+", slashed))

    by_precision = sorted(description()["paths"], key=lambda path: (path.count("{"), -len(path)))
    return [(template, pattern(template)) for template in by_precision]


def _resolve(node):
    if "$ref" in node:
        return functools.reduce(dict.get, node["$ref"].split("/")[1:], description())
    return node


def _mismatch(what, schema, value):
    validator = Draft7Validator({"allOf": [schema], "components": description()["components"]})
    error = best_match(validator.iter_errors(value))
    return [f"{what}, at {error.json_path}: {error.message[-200:]}"] if error else []


def _violations(exchange):
    path, paths = exchange.path.removeprefix("/api/v3"), description()["paths"]
    method = exchange.method.lower()
    template = next((t for t, p in _templates() if p.fullmatch(path) and method in paths[t]), None)
    if template is None:
        yield "no such operation"
        return
    operation = paths[template][method]
    parameters = {p["name"]: p for p in map(_resolve, operation.get("parameters", []))}
    for name, value in exchange.query.items():
        if name in parameters:
            schema = parameters[name]["schema"]
            yield from _mismatch(name, schema, int(value) if schema["type"] == "integer" else value)
        elif (template, name) not in UNDESCRIBED:
            yield f"no such parameter: {name}"
    if exchange.body is not None:
        schema = operation["requestBody"]["content"]["application/json"]["schema"]
        yield from _mismatch("the request", schema, exchange.body)
    answer = operation["responses"].get(str(exchange.status))
    if answer is None and exchange.status not in ANYWHERE:
        yield f"no such status: {exchange.status}"
    if content := _resolve(answer or {}).get("content", {}).get("application/json"):
        yield from _mismatch("the answer", content["schema"], exchange.answer)
