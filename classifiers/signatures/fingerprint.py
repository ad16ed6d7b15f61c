"""Reduces an error to what stays the same from one program to the next."""

import re

_MAX_WORDS = 24
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!?](?= +[A-Z(]|$)")
_QUOTED = re.compile(r"(?<!\w)[bu]?(['\"`])([^'\"`]{0,200})\1")
_API_NAME = re.compile(r"[A-Za-z_][\w.]*")
_NUMBERED = re.compile(r"_\d+$")

# In these messages a quoted name says which error it is; elsewhere it is the reporter's own.
_NAMES_MATTER = re.compile(
    r"attribute|module|import|keyword|argument|not defined|object|symbol|operand|^['\"`]", re.I
)

# What is dropped, and what stands in its place. Order matters: outer things go first.
_VARIABLE_PARTS = tuple(
    (re.compile(pattern), mask)
    for pattern, mask in (
        (r"\b(?:tf\.)?(?:Keras)?Tensor\((?:[^()]|\([^()]{0,200}\)){0,300}\)", "<x>"),
        (r"<(?:[^<>]|<[^<>]{0,100}>){2,300}>", "<x>"),
        (r"\[(?:[^\[\]]|\[[^\[\]]{0,200}\]){0,300}\]", "<x>"),
        (r"\{\{?[^{}]{0,300}\}\}?", "<x>"),
        (r"\((?:[-\d ,?]|None){1,100}\)", "<x>"),
        (r"(?<!\S)(?=\S*[/\\])\S+", "<x>"),
        (r"\b0x[0-9a-fA-F]+|\b[0-9a-f]{12,}\b", "<n>"),
        (r"\b(layer|model|variable) (?!is\b|has\b)[a-z]\w*(?= (is|expects|was)\b)", r"\1 <x>"),
        (r"\b[A-Za-z]\w*_(?:\d+|input)\b(?::\d+)?", "<x>"),
        (r"(?<![\w.])-?\d+(?:\.\d+)*(?:e[-+]?\d+)?", "<n>"),
        (r"<[xn]>(?:[ ,]+<[xn]>)+", "<x>"),
    )
)
MASK = re.compile(r"<[xn]>")
# Less is dropped to compare two runs of one program, where names and shapes do not vary.
_PARTICULARS = re.compile(
    r"0x[0-9a-f]+|<[^<>]{0,300}>|\S*[/\\]\S*|Tensor\([^()]*(\([^()]*\)[^()]*)*\)"
    r"|\b(?:symbolic|eager)(?=tensor)",
    re.IGNORECASE,
)


def signature_of(type_name: str, message: str) -> str:
    """The type and the opening sentence, without names, shapes, numbers, paths and addresses."""
    text = " ".join(message[:1000].split())
    names_matter = bool(_NAMES_MATTER.search(_opening(text)))
    for pattern, mask in _VARIABLE_PARTS[:2]:
        text = pattern.sub(mask, text)
    text = _QUOTED.sub(lambda found: _quoted(found[2], names_matter or found[1] == "`"), text)
    for pattern, mask in _VARIABLE_PARTS[2:]:
        text = pattern.sub(mask, text)
    words = _opening(text).split()[:_MAX_WORDS]
    return f"{type_name}: {' '.join(words)}".rstrip(" .:")


def message_words(message: str) -> list[str]:
    """The words of a message, without its numbers, addresses, paths and tensors."""
    return re.findall(r"[^\W\d_]+", _PARTICULARS.sub("", message[:1000]).lower())


def _quoted(content: str, names_matter: bool) -> str:
    kept = names_matter and _API_NAME.fullmatch(content) and not _NUMBERED.search(content)
    return f"'{content}'" if kept else "<x>"


def _opening(text: str) -> str:
    """Up to the first full stop that follows at least four words."""
    for end in _SENTENCE_END.finditer(text):
        if text.count(" ", 0, end.start()) >= 3:
            return text[: end.start()]
    return text
