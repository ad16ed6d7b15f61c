"""The manual covers the product, and its links lead somewhere."""

import re
from pathlib import Path

import click
import pytest

from bot.cli.main import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def commands(group=main, path="reprobot"):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from commands(command, f"{path} {name}")
        else:
            yield pytest.param(f"{path} {name}", command, id=name)


@pytest.mark.parametrize(("name", "command"), list(commands()))
def test_each_command_is_documented_with_its_options(name, command):
    text = (ROOT / "docs/commands.md").read_text()
    entry = re.search(rf"(?ms)^\| `{name}\b[^\n]*|^### `{name}\b.*?(?=^##)", text)
    assert entry, f"{name} is not in docs/commands.md"
    options = [max(p.opts, key=len) for p in command.params if isinstance(p, click.Option)]
    assert [option for option in options if f"`{option}" not in entry[0]] == []


def test_each_variable_is_documented():
    source = "".join(path.read_text() for path in (ROOT / "bot").rglob("*.py"))
    manual = "".join(page.read_text() for page in PAGES)
    assert {name for name in re.findall(r"REPROBOT_[A-Z_]+", source) if name not in manual} == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_paths_lead_somewhere(page):
    text = re.sub(r"(?s)```.*?```", "", page.read_text())
    links = [page.parent / target for target in re.findall(r"\]\((?!http)([^)#]+)", text)]
    paths = re.findall(r"`((?:bot|classifiers|benchmarks|tests)/[\w./]*)[` ]", text)
    assert [path for path in (*links, *(ROOT / p for p in paths)) if not path.exists()] == []


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_to_sections_find_them(page):
    def anchors(path):
        headings = re.findall(r"(?m)^#+ (.*)", path.read_text())
        return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}

    links = re.findall(r"\]\((?!http)([^)#]*)#([^)]+)\)", page.read_text())
    assert [x for x in links if x[1] not in anchors(page.parent / (x[0] or page.name))] == []
