"""Reads YAML that strangers may have written, however their editor saved it."""

from collections.abc import Sequence
from typing import Any

import yaml

from bot.errors import ReprobotError
from bot.text_encoding import decode

MAX_YAML_BYTES = 128 * 1024
MAX_YAML_DEPTH = 20
MAX_YAML_VALUES = 20_000  # counted with aliases expanded


class YamlError(ReprobotError):
    """The message names the line and the cause; the caller adds the file."""


def load_yaml(content: str | bytes) -> Any:
    if len(content) > MAX_YAML_BYTES:
        raise YamlError(f"larger than the limit of {MAX_YAML_BYTES // 1024} KB")
    text = text_of(content)
    try:
        _check_shape(text)
        documents = [found for found in yaml.load_all(text, _Loader) if found is not None]
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        raise YamlError(f"line {mark.line + 1 if mark else 1}: {_cause(error)}") from error
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise YamlError(f"line {line}: a control character, which YAML forbids") from error
    except (ValueError, KeyError, AttributeError, IndexError) as error:  # such as month 13
        raise YamlError(f"a value that YAML can't read; put it in quotes ({error})") from error
    if len(documents) > 1:
        raise YamlError("several YAML documents; remove the `---` between them")
    return documents[0] if documents else None


def line_of(content: str | bytes, path: Sequence[int | str]) -> int:
    """Where a key or item stands in a file that loads; else the nearest that encloses it."""
    documents = yaml.compose_all(text_of(content), yaml.SafeLoader)
    node = next(node for node in documents if not node.tag.endswith(":null"))
    mark = node.start_mark
    for part in path:
        children = {}
        if isinstance(node, yaml.MappingNode):
            children = {str(key.value): (key, value) for key, value in node.value}
        elif isinstance(node, yaml.SequenceNode):
            children = {str(place): (item, item) for place, item in enumerate(node.value)}
        if str(part) not in children:
            break
        start, node = children[str(part)]
        mark = start.start_mark
    return int(mark.line) + 1


def text_of(content: str | bytes) -> str:
    text = decode(content) if isinstance(content, bytes) else content.removeprefix("\ufeff")
    return text.rstrip("\x1a").replace("\xa0", " ")  # as copied from a web page


def _cause(error: yaml.MarkedYAMLError) -> str:
    problem = error.problem or error.context or "not valid YAML"
    return "a tab; indent with spaces" if "'\\t'" in problem else problem


def _check_shape(text: str) -> None:
    """Refuse deep nesting and alias bombs from the event stream, before anything is built."""
    total = 0
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    for event in yaml.parse(text, yaml.SafeLoader):
        line = event.start_mark.line + 1 if event.start_mark else 1
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, total))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = total - before
        total += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if len(opened) > MAX_YAML_DEPTH:
            raise YamlError(f"line {line}: nested deeper than the limit of {MAX_YAML_DEPTH}")
        if total > MAX_YAML_VALUES:
            raise YamlError(f"line {line}: more than the limit of {MAX_YAML_VALUES:,} values")


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, where PyYAML would silently keep the last."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value if isinstance(node, yaml.MappingNode) else ():
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise YamlError(f"line {key.start_mark.line + 1}: `{key.value}` is set twice")
                seen.add(key.value)
        return super().construct_mapping(node, deep)
