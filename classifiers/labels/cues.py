"""The ways in which people complain, wish, ask and point at documentation.

A model learns each phrase only where it has seen it. Counted together, they carry over to a
tracker that it has never seen.
"""

import re
from collections import Counter
from collections.abc import Sequence

_NOT = r"(?:not|cannot|(?:doesn|don|didn|isn|aren|won|can|couldn) ?t|never|no longer)"
_PHRASES = {
    "fails": rf"""crash\w*|fail(?:s|ed|ing|ure)?|br(?:eaks|oke|oken)|segfaults?|segmentation fault
        |hangs?|hanging|freezes?|deadlocks?|leaks?|leaking|regression|raises|raised|throws|thrown
        |aborts?|dies|killed|stuck|blows up|overflows?|errors out|corrupt\w*|panics?|refuses
        |rejects|{_NOT} (?:work|load|import|install|build|compile|start|run|respect|accept)\w*
        |unable to|(?:stops|stopped) working|used to work|worked (?:fine )?(?:in|on|with|before)
        |(?:get|gets|getting|got|gives) (?:an? |this |the following )?\w*(?:error|exception)
        |{_NOT} (?:be )?(?:detected|found|recogni[sz]ed|loaded)|has no effect
        |fehler|erreur|erro|falla|errore|ошибка|报 错|错 误|崩 溃|失 败""",
    "wrong": r"""wrong(?:ly)?|incorrect(?:ly)?|unexpected(?:ly)?|inconsistent(?:ly)?|silently
        |ignores|(?:is|are|gets) (?:ignored|lost|dropped)|loses|mismatch|slower|a bug|i expected
        |i (?:would |d )?expect|should (?:return|print|give|get|equal|be equal|be the same)
        |different (?:results?|values?|outputs?)|differs?|returns? (?:none|0)
        |(?:returns?|becomes?|gives?|is|are) (?:nan|inf)|(?:is|are|comes? back) empty
        |but (?:i|we|it) (?:get|got|gives|returns)|it (?:printed|returned|gave)
        |used to (?:print|return|give)|shouldn t (?:it|this)""",
    "wishes": r"""(?:would|d|will|might|could) be (?:\w+ )?
        (?:nice|great|good|useful|helpful|handy|cool|awesome|convenient|better|welcome)
        |(?:i|we) (?:would |d )?(?:love|wish|propose|suggest)|please (?:add|consider|support|allow)
        |(?:i|we) (?:would|d) like (?:an?|to (?:see|have|propose|request|suggest|add|be able))
        |(?:could|can|would) (?:you|we) (?:please )?(?:add|support|expose|provide|allow|offer|have)
        |feature request|proposal|proposed|add(?:ing)? (?:an? |support)|any plans?|rfc|nice to have
        |an option to|new (?:option|parameter|argument|method|function|flag|feature)|i imagine
        |happy to (?:open|send|submit|contribute)
        |would (?:make|save|help|allow|let|simplify)|could (?:take|accept|offer)|希 望|建 议""",
    "asks": r"""how (?:do|can|should|would|could|does|is|are) \w+|how to|question|wondering
        |is there (?:an?|any|some) (?:\w+ )?(?:way|example|method|reason)|is it (?:possible|safe|ok)
        |what (?:is|s|are) the (?:\w+ )?(?:way|difference|meaning|purpose|approach)|what does
        |(?:recommended|right|best|proper|correct|idiomatic|intended) way|which (?:one|is|should)
        |should i|do i (?:need|have)|can i|(?:can|could) (?:someone|anyone|somebody|you explain)
        |am i (?:missing|doing)|i (?:am|m) (?:only )?(?:new|unsure|confused|not sure)
        |any (?:help|idea)s?|(?:like|want) to (?:know|understand)|(?:don t|do not) understand
        |help me|please help|curious|如 何|怎 么|请 问""",
    "docs": r"""docs?|documentation|docstrings?|(?:un)?documented|typos?|readme|tutorial|user guide
        |(?:broken|dead) links?|404|misspel\w+|spelling|wording|api reference|changelog
        |outdated|out of date|website|文 档""",
}
_GROUPS = "|".join(f"(?P<{name}>{phrases})" for name, phrases in _PHRASES.items())
_CUES = re.compile(re.sub(r"\n +", "", f" (?:{_GROUPS})(?= )").encode())
_OPENERS = {
    "wishes": b"add support allow expose implement provide enable make feature feat enh fr request"
    b" proposal rfc option consider improve introduce please suggestion idea",
    "asks": b"how what which why when where is are can does do should question qst help usage",
    "docs": b"doc docs documentation document typo clarify",
    "fails": b"bug error crash cannot unable regression",
}
_OPENED_BY = {word: name for name, words in _OPENERS.items() for word in words.split()}


def count_cues(words: Sequence[bytes]) -> Counter[str]:
    text = b" ".join([b"", *words[:1500], b""])
    return Counter(found.lastgroup or "" for found in _CUES.finditer(text))


def opening_cue(title: Sequence[bytes]) -> str | None:
    return _OPENED_BY.get(title[0]) if title else None
