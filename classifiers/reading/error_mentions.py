"""Errors that are not exceptions in full: a tool's complaint, or one that is only spoken of."""

import re
from collections.abc import Sequence
from itertools import pairwise

from classifiers.reading.blocks import split_blocks
from classifiers.reading.log_lines import log_lines
from classifiers.reading.messages import ERROR_NAME, MAX_MESSAGE
from classifiers.reading.prose import is_code_or_command

_LIKELY = re.compile(r"[EFK]|rror|atal|not |nable|No m|undefined")
_COMPLAINT = re.compile(
    r"(?:ERROR|FATAL|FAILED|[Ee]rror|[Ff]atal(?: error)?)(?: [A-Z]{0,4}\d+)?: *\S"
    r"|\S{1,300}: (?:fatal )?error\b|(?:Could not|Failed to|Unable to|Cannot) (?:load|find|locate"
    r"|open)"
    r"|No matching distribution"
    r"|.{0,200}(?:is not a supported wheel|undefined reference to|^Killed$)"
    r"|[\d :.-]{0,30}E [\w/.]{1,200}:\d+\] |E\d{4} |[\w.$]{1,200}(?:Exception|Error): "
    r"|.{0,100}DLL load failed|.{0,300}Could not load dynamic library '(?:lib)?cudnn"
)
# TensorFlow prints these on healthy machines.
_START_UP_NOISE = re.compile(
    r"Unable to register cu\w+ factory|failed call to cuInit|libnvinfer|cupti"
    r"|Could not find (?:TensorRT|cuda)"
)

_DEVICE_TAG = re.compile(r"\{\{function_node [^}]*\}\} ?")
_INTRODUCES = re.compile(r"error|exception|traceback|stack ?trace|log output|报错|错误")

_ERROR_WORDS = re.compile(
    r"\b(?:errors?|exceptions?|traceback|stack ?trace|crash(?:es|ed|ing)?|raise[sd]|throws|thrown"
    r"|errored|fehler\w*|erreur|erro)\b|[a-z](?:error|exception)\b|报错|错误|エラー|오류"
    r"|에러|ошибк"
)
_NOT_AN_EVENT = re.compile(
    r"\b(?:no|not|without|never|should|would|expect\w*|want|wish|instead of|rather than|silently"
    r"|avoid|prevent"
    r"|squared?|absolute|relative|rounding|numerical|standard|prediction|training"
    r"|validation|test|precision|point|large|small)\b|n't"
    r"|没有|不"
)
_MEASURE = re.compile(r" (?:rates?\b|bars?\b|between\b|(?:of|is) \d)")
_SENTENCE_START = re.compile(r"[.!?;,\n，。]|\b(?:but|and)\b")
_COMMENT = re.compile(r"\S +# ?(.*)")
_NAMED = re.compile(rf"(?<!\w)({ERROR_NAME})\b")


def error_output(posts: Sequence[str]) -> str | None:
    """The first line in which an installer, compiler, loader or log reports a failure."""
    for post in posts:
        for line in log_lines(post):
            if _LIKELY.search(line) and _is_complaint(line.lstrip("`\"'")[:MAX_MESSAGE]):
                return _DEVICE_TAG.sub("", line[:MAX_MESSAGE])
    return None


def shown_as_error(posts: Sequence[str]) -> str | None:
    """Output of no known form, which the reporter introduces as the error: its first line."""
    for post in posts:
        for intro, block in pairwise(split_blocks(post)):
            said = intro.text.rstrip().rpartition("\n")[2][-200:].lower()
            first = block.text.strip().partition("\n")[0]
            if block.fenced and _INTRODUCES.search(said) and not is_code_or_command(first):
                return first[:MAX_MESSAGE]
    return None


def _is_complaint(line: str) -> bool:
    return bool(_COMPLAINT.match(line)) and not _START_UP_NOISE.search(line)


def speaks_of_error(prose: str) -> bool:
    """Whether an error is said to happen, as against being absent, wished for or measured."""
    lowered = prose.lower()
    return any(_happens(lowered, found) for found in _ERROR_WORDS.finditer(lowered))


def named_error(prose: str) -> str | None:
    """The class in "this raises a KeyError"."""
    return next((found[1] for found in _NAMED.finditer(prose) if _happens(prose, found)), None)


def commented_error(posts: Sequence[str]) -> str | None:
    """The class in a comment on code, such as `f(x)  # raises KeyError`."""
    lines = (line[:MAX_MESSAGE] for post in posts for line in log_lines(post) if "#" in line)
    comments = (found[1] for line in lines if (found := _COMMENT.search(line)))
    return next(filter(None, map(named_error, comments)), None)


def _happens(prose: str, found: re.Match[str]) -> bool:
    clause = _SENTENCE_START.split(prose[max(found.start() - 60, 0) : found.start()])[-1]
    return not _NOT_AN_EVENT.search(clause.lower()) and not _MEASURE.match(prose, found.end())
