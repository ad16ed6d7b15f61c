"""Picks out the sentences that a post's author wrote."""

import re
from functools import lru_cache

from classifiers.reading.blocks import Block, split_blocks
from classifiers.reading.forms import answer_of, heading_of, is_blank

_MAX_LINE = 4000
_NOT_SPEECH = re.compile(
    r"""[>$#@|]|[-*]\ \[[ xX]\]|\[[^\]]*\]$|[-=_*~]{3}|In\ ?\[|Out\[|\.\.\.|-+>|\d+\ {2}
    |(?:import\ [\w.]+(?:$|\ as\ |,)|from\ [\w.]+\ import\ |def\ \w+\(|class\ \w+[(:]|return\ \S+$)
    |(?:for|if|elif|while|with|try|else|except)\b.*[)\]\w]:$(?<![a-z]{2}\ [a-z]{4}:)
    |[\w.\[\], ]{1,80}\ ?[-+*]?=[^=]|[\w.]+\(|raise\ \w+\(
    |File\ ["~/]|Traceback\ \(|During\ handling|The\ above\ exception|[\w.]*(?:Error|Exception)\b:
    |\[?\d{4}-\d\d-\d\d|[IWEF]\d{4}\ |[IWEF]\ \w+/|(?:WARNING|INFO|ERROR|DEBUG)\b|Epoch\ \d
    |[A-Za-z]:\\|~?/\w+/|\d+/\d+\ \[|at\ [\w.$]+\(|[\w.-]+\ *(?:==|:|\ )\ *(?:\d+\.\d\S*|None)(?:\ {2}|$)
    |To\ enable\ the|Instructions\ for\ updating|Skipping\ registering|pciBusID|coreClock""",
    re.X,
)
# The opening words of the instructions in widely copied templates.
_PROMPT = re.compile(
    r"""(?:<em>|_|\*)?(?:please\ (?:make\ sure\ that\ this\ is|go\ to\ stack|provide\ (?:a|the)\ )
    |as\ per\ our|we\ only\ address|feature\ requests\ and\ build|build/installation\ issues\ on
    |you\ can\ (?:also\ )?(?:collect\ some|obtain\ the\ tensorflow)|include\ any\ logs|provide\ a\ (?:repro|link|text)
    |describe\ the\ problem\ clearly|if\ you\ open\ a\ github|it\ must\ be\ a\ bug|the\ form\ below
    |it\ shouldn't\ be\ a|here's\ why\ we\ have|this\ template\ is\ for|a\ clear\ and\ concise
    |the\ problem\.\ if\ possible|diagnose\ the\ problem|full\ traceback\.|tag:\w+_template
    |if\ including\ tracebacks|only\ bugs\ and|note:\ only\ file|for\ general\ support
    |to\ make\ bugs\ and\ feature|out\ of\ scope\ for\ github|for\ bugs\ or\ installation
    |the\ more\ information\ you|thank\ you\ for\ submitting|the\ tensorflow\ docs\ are\ open
    |click\ to\ expand|tf\ [12]\.0:|python\ -c)""",
    re.X | re.I,
)
_ENVIRONMENT_LABEL = re.compile(
    r"version|platform|\bos\b|operating system|gpu model|mobile device|installed (?:from|using)"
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
        for line in block.text.split("\n"):
            line = line.strip()[:_MAX_LINE]
            if not line:
                continue
            if (heading := heading_of(line)) is not None and heading.count(" ") < 12:
                about_environment = bool(_ENVIRONMENT_LABEL.search(heading))
            elif (said := _speech(line)) and not (about_environment and said.count(" ") < 7):
                kept.append(said)
    return "\n".join(kept)


def without_quotes(post: str) -> str:
    """A reply without the lines that it quotes from somebody else."""
    lines = post.split("\n")
    return "\n".join(line for line in lines if line[:1] != ">" or line.startswith(">>>"))


def _speech(line: str) -> str:
    if _NOT_SPEECH.match(line) or _PROMPT.match(line.lstrip("0123456789.- ")):
        return ""
    if (answer := answer_of(line)) and _ENVIRONMENT_LABEL.search(answer[0]):
        return "" if answer[1].count(" ") < 12 else answer[1]
    said = _MARKUP.sub("", line).strip()
    return "" if is_blank(said) or _PROMPT.match(said) else said


def _is_fenced_speech(block: Block) -> bool:
    """Some forms wrap every answer in a shell fence, the description included."""
    if block.language not in ("shell", "markdown"):
        return False
    opening = block.text[:300].strip().partition("\n")[0]
    words = len(_WORD.findall(opening))
    return words >= 5 and words >= 0.6 * len(opening.split()) and not _NOT_SPEECH.match(opening)
