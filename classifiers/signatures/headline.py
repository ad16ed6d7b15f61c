"""What the wordings of one error share, across releases, systems and languages."""

import re

_CLAUSE_END = re.compile(r"[:,;] | (?=\(|- |(?:while|with|because) )")
_FILE_NAME = re.compile(r"\S+\.(?:so|dll|dylib)\b\S*: ")
_WORD = re.compile(r"[^\W\d][\w.]*\w")
_LEAST_WORDS = 3
_RENAMED = {"ModuleNotFoundError": "ImportError"}


def headline_of(signature: str) -> str:
    """A signature up to the end of its first clause of three words or more."""
    type_name, _, message = signature.partition(": ")
    message = _FILE_NAME.sub("", message)
    for end in _CLAUSE_END.finditer(message):
        if len(_WORD.findall(message, 0, end.start())) >= _LEAST_WORDS:
            message = message[: end.start()]
            break
    return f"{type_name}: {message}".rstrip(" :")


def headline_key(signature: str) -> str:
    """Equal for headlines that differ only in quotes, masks, case and one-letter names."""
    type_name, _, message = headline_of(signature).partition(": ")
    return " ".join([_RENAMED.get(type_name, type_name), *_WORD.findall(message.lower())])
