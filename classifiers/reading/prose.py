"""Picks out the sentences that a post's author wrote."""

import re
from functools import lru_cache

from classifiers.reading.blocks import Block, split_blocks
from classifiers.reading.forms import answer_of, form_lines, heading_of, is_blank

_MAX_LINE = 4000
_MARKDOWN = (
    r"[>$|]|#(?!\d)|[-*] \[[ xX]\]|\[[^\]]*\](?:$|\(http\S+$)|[-=_*~+]{3}|== "
    r"|\w[^|]{0,60}\|[^|]{0,60}\|"
)
_CODE = (
    r"import [\w.]+(?:$| as |,)|from [\w.]+ import |def \w+\(|class \w+[(:]|raise \w+\("
    r"|return (?:\S+$|[\w.]+\()|(?:for|if|elif|while|with) .*(?:[)\]]| as \w+):$"
    r"|(?:try|else|finally):|except\b.*:$|@[\w.]+(?:\(|$)|In ?\[|Out\[|\.\.\."
    r"|[\w.\[\], ]{1,80} ?[-+*]?=[^=]|[\w.]+\((?![^)]{0,80}\)(?: [a-z']+){2})"
)
_OUTPUT = (
    r"File [\"~/]|Traceback \(|During handling|The above exception|[\w.]*(?:Error|Exception):"
    r"|-+>|\d+ {2}|\[?\d{4}-\d\d-\d\d|[IWEF]\d{4} |[IWEF] \w+/|(?:WARNING|INFO|ERROR|DEBUG"
    r"|FAILED)\b"
    r"|\{\"|[A-Za-z]:\\|~?/\w+/|Epoch \d|\d+/\d+ \[|at [\w.$]+\("
    r"|[\w.-]++ *+(?:==|:)? *+(?:\d+\.\d\S*|None)(?: {2}|$)"
    r"|To enable the|Instructions for updating|Skipping registering|pciBusID|coreClock|Target //"
    r"|Failed to load the native|for some common reasons|above this error m|Function call stack"
)
_CODE_LINE = re.compile(f"{_CODE}|>>>|[#$!%]|https?://")
_NOT_SPEECH = re.compile(f"{_MARKDOWN}|{_CODE}|{_OUTPUT}")

# The opening words of the instructions in widely copied templates.
_PROMPT = re.compile(
    r"(?:<em>|_|\*)?(?:please (?:make sure that this is|go to stack|provide)"
    r"|if (?:you|this) .{0,45}(?:vulnerab|security)"
    r"|as per our|(?:policy, )?we only address|build/installation issues"
    r"|for (?:high-level discussions|questions on how|general support|bugs or installation)"
    r"|you can (?:also )?(?:collect some|obtain the tensorflow)|\"?(?:import )?tensorflow as tf;"
    r"|provide (?:a|the) |include any logs|other info / logs"
    r"|(?:full )?traceback\. large|if including tracebacks|should be attached|diagnose the problem"
    r"|(?:the problem\. )?if possible, please|command used to run|describe the problem clearly"
    r"|briefly describe|exact command to reproduce:?$|system information$|a clear and concise"
    r"|if you open a github|it must be a bug|the form below|it shouldn't be a|here's why we have"
    r"|this template is for|note: only file|to make bugs and feature"
    r"|out of scope for github|the more information you|thank you for submitting"
    r"|the tensorflow docs are open|click to expand|tag:\w+_template|tf [12]\.0:|python -c)",
    re.I,
)
_ENVIRONMENT_LABEL = re.compile(
    r"(?<![a-z])version|platform|\bos\b|operating system|gpu model|mobile device"
    r"|installed (?:from|using)"
    r"|custom code|^(?:source|gpu|cpu|cuda|cudnn|python|tensorflow|driver|issue type)$"
    r"|tensorflow installation|nightly|cuda/cudnn|want to contribute|willing to"
)
_MARKUP = re.compile(r"</?[a-z]{1,10}(?: [^<>]{0,200})?>|!\[[^\]]{0,200}\]|\(?https?://\S+|\*\*")
_WORD = re.compile(r"(?<!\S)[A-Za-z']+[.,?!]?(?!\S)")


@lru_cache(maxsize=64)
def own_prose(post: str) -> str:
    """The post without its code, logs, quotations, template text and environment answers."""
    kept: list[str] = []
    about_environment = False
    for block in split_blocks(post):
        if block.fenced and not _is_fenced_speech(block):
            continue
        for line in filter(None, form_lines(block.text)):
            if (heading := heading_of(line)) is not None and heading.count(" ") < 12:
                about_environment = bool(_ENVIRONMENT_LABEL.search(heading))
            elif (said := _speech(line[:_MAX_LINE])) and not (
                about_environment and said.count(" ") < 7
            ):
                kept.append(said)
    return "\n".join(kept)


def is_speech(line: str) -> bool:
    """Whether a stripped line is a person's words, and not code, output or a template's."""
    return bool(_speech(line[:_MAX_LINE]))


def is_code_or_command(line: str) -> bool:
    return _CODE_LINE.match(line[:_MAX_LINE]) is not None


def _speech(line: str) -> str:
    if _NOT_SPEECH.match(line) or _PROMPT.match(line.lstrip("0123456789.- ")):
        return ""
    if (answer := answer_of(line)) and _ENVIRONMENT_LABEL.search(answer[0]):
        return "" if answer[1].count(" ") < 12 else answer[1]
    said = _MARKUP.sub("", line).strip(" \t")
    return "" if is_blank(said) or _PROMPT.match(said) else said


def _is_fenced_speech(block: Block) -> bool:
    """Some forms wrap every answer in a shell fence, the description included."""
    if block.language not in ("shell", "markdown"):
        return False
    opening = block.text[:300].strip().partition("\n")[0]
    words = len(_WORD.findall(opening))
    return words >= 5 and words >= 0.6 * len(opening.split()) and not _NOT_SPEECH.match(opening)
