"""Markdown as HTML that can load, run and submit nothing."""

import re
from collections.abc import Sequence
from html import escape
from typing import Any

import nh3
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

MAX_CHARACTERS = 30_000  # longer text is shown as it was typed

_BARE_TAGS = "details|summary|b|i|em|strong|code|pre|kbd|sub|sup|br|p"
_ESCAPED_BARE_TAG = re.compile(rf"&lt;(/?(?:{_BARE_TAGS}))(?: open| ?/)?&gt;", re.IGNORECASE)
_CLEANER = nh3.Cleaner(
    tags={*_BARE_TAGS.split("|"), "a", "blockquote", "hr", "li", "ol", "ul", "s", "span"}
    | {"h1", "h2", "h3", "h4", "h5", "h6", "table", "thead", "tbody", "tr", "th", "td"},
    attributes={"*": set(), "a": {"href"}, "ol": {"start"}},
    allowed_classes={"span": {"added", "removed"}},
    url_schemes={"http", "https"},
    url_relative="deny",
    link_rel="nofollow noopener noreferrer",
)


def render(text: str) -> Markup:
    if len(text) > MAX_CHARACTERS:
        return Markup('<pre class="wrapped">{}</pre>').format(text)
    return Markup(_CLEANER.clean(_PARSER.render(text)))


def _html(_: Any, tokens: Sequence[Token], place: int, *__: Any) -> str:
    """Tags other than a few bare ones stay text, as `<module>` in a traceback must."""
    content = tokens[place].content
    if content.lstrip().startswith("<!--") and "-->" in content:
        content = content.partition("-->")[2]
    shown = _ESCAPED_BARE_TAG.sub(r"<\1>", escape(content.strip(), quote=False))
    is_text = tokens[place].block and shown and not shown.startswith("<")
    return f"<p>{shown.replace(chr(10), '<br>')}</p>" if is_text else shown


def _image(_: Any, tokens: Sequence[Token], place: int, *__: Any) -> str:
    address, name = str(tokens[place].attrs["src"]), tokens[place].content or "open"
    return f'<a href="{escape(address)}">[image: {escape(name)}]</a>'


def _fence(_: Any, tokens: Sequence[Token], place: int, *__: Any) -> str:
    lines = escape(tokens[place].content).splitlines(keepends=True)
    if tokens[place].info.strip() == "diff":
        changes = {"+": "added", "-": "removed"}
        lines = [
            f'<span class="{changes[line[0]]}">{line}</span>' if line[0] in changes else line
            for line in lines
        ]
    return f"<pre><code>{''.join(lines)}</code></pre>"


_PARSER = MarkdownIt("commonmark", {"breaks": True}).enable(["table", "strikethrough"])
_PARSER.add_render_rule("html_block", _html)
_PARSER.add_render_rule("html_inline", _html)
_PARSER.add_render_rule("image", _image)
_PARSER.add_render_rule("fence", _fence)
