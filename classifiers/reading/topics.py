"""Tells what sort of trouble a report is about, from the reporter's own words and error."""

import re
from dataclasses import dataclass

from classifiers.reading.findings import Failure, Topic

_MAX_PROSE = 8000


@dataclass(frozen=True)
class _Signs:
    """Patterns for lower-case text. A word that says enough in a title may not in the body."""

    title: str = ""
    prose: str = ""  # also tried on the title
    error: str = ""
    unless: str = ""  # outweighs the title and the prose, but not the error


_DEVICE = r"(?<![\w-])(?<!tensorflow )(?<!tf )(?:multi-?)?(?:[gt]pus?|cuda|graphics card|rocm|mps)"
_SYSTEM = (
    r"(?:(?<!sliding )(?<!rolling )windows|win ?(?:7|10|11|32)|mac ?os|os ?x|mac|macbook|m[1-4] mac"
    r"|apple (?:silicon|m[1-4])|android|ios|iphone|raspberry|rpi|jetson|arm(?:64|v\d\w?)?|aarch64"
    r"|s390x|ppc64\w*|powerpc|32-?bit (?:python|system|linux|platform)|big[- ]endian (?:machine|system)"
    r"|esp32|arduino|cortex|freebsd|pypy|pyodide)"
)
_ON = r"(?:on|with|in|using|under|for) (?:the |a |an |my |multiple |two |\d |ms |native )?"
_FINE = r"(?:works?|worked|working|runs?|ran|fine|ok|correct(?:ly)?|passes|no (?:error|problem|issue))"
_FAILS = r"(?:fails?|failed|failing|crash\w*|breaks?|broken|errors?|wrong|happens?|occurs?|hangs?)"
_NOT_NEGATED = r"(?<!not )(?<!n't )(?<!no )(?<!never )(?<!without )"

_SIGNS: dict[Topic, _Signs] = {
    "accelerator": _Signs(
        title=rf"{_DEVICE}\b|\b(?:cudnn|cublas|nccl|tensorrt|tpustrategy|rtx|nvidia)",
        prose=rf"\bonly(?: \w+){{0,3}} {_ON}{_DEVICE}\b|{_DEVICE}[- ](?:only|specific)"
        rf"|{_NOT_NEGATED}\b{_FINE}(?: \w+){{0,3}} {_ON}cpus?\b|\b{_ON}cpu,?(?: \w+){{0,3}} {_FINE}\b"
        rf"|(?:not|n't) (?:happen|occur|fail)(?: \w+){{0,2}} {_ON}cpu|{_FAILS}(?: \w+){{0,2}} {_ON}{_DEVICE}\b"
        rf"|{_DEVICE} (?:is )?(?:not|isn't) (?:being )?(?:detected|found|used|recogni|visible)"
        rf"|(?:not|n't) (?:detect|find|see|use|recogni[sz]e) (?:the |my |any )?{_DEVICE}\b",
        error=r"cudnn|cublas|cufft|cusolver|cusparse|nccl|(?<!xla_)(?<!tensorflow-)gpu|\btpu|cuda"
        r"|no algorithm worked|convolution algorithm|blas x?s?gemm|host->device|thenrnn|libdevice"
        r"|ptxas|dnn library|\bmps\b|device copy function|dst tensor is not init",
        unless=r"(?:both|either|on|with) (?:the )?(?:cpu (?:and|or|&) (?:on )?(?:the )?gpu|gpu (?:and|or|&)"
        r" (?:on )?(?:the )?cpu)(?! (?:give|differ|return|produce|are|is|result))"
        r"|(?:also|same \w+|even)(?: \w+){0,2} on (?:the |a )?cpu|on (?:the )?cpu (?:too|as well)"
        r"|with(?: or| and) without (?:a |the )?gpu|(?:no|without(?: a)?|n't have a|not have a) gpu\b"
        r"(?! (?:is|was|dev|found|detect|kernel|impl|support|it ))|not (?:\w+ ){0,2}gpu[- ](?:related|specific)",
    ),
    "platform": _Signs(
        title=rf"\b{_SYSTEM}\b",
        prose=rf"\bonly(?: \w+){{0,3}} {_ON}{_SYSTEM}\b|\b{_SYSTEM}[- ](?:only|specific)"
        rf"|\bspecific to {_SYSTEM}|{_NOT_NEGATED}\b{_FINE}(?: \w+){{0,3}} {_ON}(?:linux|ubuntu|x86|wsl)"
        r"|(?:not|n't) (?:happen|occur|fail)(?: \w+){0,2} on (?:linux|ubuntu|x86)"
        rf"|\bon (?:linux|ubuntu),?(?: \w+){{0,3}} {_FINE}\b",
        error=r"dll load failed|winerror|\.dll\b|\.dylib\b|mach-o|win32 application",
        unless=r"(?:also|same \w+|both|even)(?: \w+){0,3} (?:on |and )(?:linux|ubuntu|colab)"
        r"|on (?:linux|ubuntu) (?:too|as well)|(?:linux|ubuntu) and (?:on )?(?:windows|mac)",
    ),
    "install": _Signs(
        title=r"\b(?:(?:re|un)?install(?:ing|ation|s)?\b(?<!after installing)|pip3?\b|bazel|cmake|wheels?\b"
        r"|(?:build|compil)\w* (?:\S+ ){0,3}from source|(?:build|compilation) (?:fail|error|issue|broken)"
        r"|(?:can(?:no|')t|unable to|failed to|fails to) (?:import|build|compile) (?:tensorflow|tf)\b"
        r"|import (?:\w+ )?(?:fail|error|crash)|native tensorflow runtime)",
        prose=r"(?:can(?:no|')t|unable to|fail\w* to|not able to|could(?: not|n't)) (?:pip )?install"
        r"|install\w* (?:fails|failed)|build/installation issue",
        error=r"dll load failed|cannot open shared object|undefined symbol|symbol not found|glibc"
        r"|library not loaded|could not (?:load|locate) (?:dynamic )?(?:library|\S+\.dll)|_pywrap_tensorflow"
        r"|native tensorflow runtime|no matching distribution|could not find a version|resolutionimpossible"
        r"|not a supported wheel|failed (?:building wheel|to build)|could not (?:build wheels|install)"
        r"|build did not complete|subprocess-exited-with-error|could not find '\w+\.dll|incompatible architecture",
    ),
    "performance": _Signs(
        title=r"\bslow|\bperformance\b|\bspeed\b|\bmemory (?:us|consum|grow|increas|leak)|\bleaks?\b.{0,12}memory"
        r"|\blatency|\bthroughput|\boverhead|\boom\b|out of memory|\bfaster\b(?![ _-]?r-?cnn)|too long"
        r"|\b(?:high|excessive|huge|much) (?:\w+ )?(?:memory|ram)\b|\bquadratic (?:time|in)",
        prose=r"\bmemory[ -]leak|\bleak\w* memory|(?:\dx|times|much|significantly|\d%) slower|\bslowdown"
        r"|\b(?:very|extremely|too|really|painfully) slow|performance (?:regression|drop|degrad)"
        r"|\b(?:memory|ram|rss)(?: \w+){0,3} (?:grow(?!th)|increas|climb)"
        r"|\btakes? (?:\w+ ){0,2}\d[\d.]* ?(?:s|sec\w*|min\w*|ms|hours?)\b[^.]{0,60}(?:instead|versus|vs|compared|while|whereas|used to)",
        error=r"^(?:memoryerror|resourceexhaustederror|outofmemoryerror)|bad_alloc",
    ),
    "hang": _Signs(
        title=r"\bstuck\b(?! (?:at|to|with) (?:its|the same|a |\d|zero|nan|default))|\bfreezes\b(?! (?:the )?(?:graph|model|layer|weight))|\bstalls?\b|\btime[sd] out",
        prose=rf"{_NOT_NEGATED}\b(?:hang(?:s|ing)?\b(?! of| on,)|hung\b|dead-?lock|(?:infinite|endless) loop"
        r"|never (?:returns|finishes|ends|terminates|completes|exits)(?! (?:a|an|the|any)\b)"
        r"|(?:runs?|blocks?|waits?|loops?|spins?|stuck)(?: \w+)? (?:forever|indefinitely)"
        r"|(?:process|program|script|training|it|python) (?:just |gets |is )?(?:freezes|stuck))",
    ),
    "crash": _Signs(
        prose=r"\bcore dump|\bseg(?:mentation)?[ -]?fault|\b(?:kernel|runtime|session) (?:die[sd]|restart|crash)"
        r"|\b(?:kills|crashes|ends|closes|aborts|takes down) (?:the )?(?:process|interpreter|python|runtime|kernel)"
        r"|\b(?:process|interpreter|python) (?:is killed|dies|died|exits|crashes|aborts)",
        error=r"^sig[a-z]+:",
    ),
    "vulnerability": _Signs(
        prose=rf"{_NOT_NEGATED}(?<!not a )(?:vulnerabilit|\bcve-\d|security (?:issue|bug|hole|flaw|risk|impact|problem)"
        r"|(?:heap|stack)[- ](?:based )?buffer[- ]over|buffer[- ]over(?:flow|run|read)|heap[- ](?:overflow|oob)"
        r"|use[- ]after[- ]free|(?:memory|heap) corruption|corrupts? (?:the )?(?:memory|heap)"
        r"|(?:out[- ]of[- ]bounds?|oob) (?:heap |memory )?(?:read|write)|(?:arbitrary|remote) code|\brce\b"
        r"|denial[- ]of[- ]service|\bexploitable|\battackers?\b|(?:path|directory) traversal|\bredos\b"
        r"|(?:sql|command|code|shell) injection|\bxss\b|maliciously)",
        error=r"addresssanitizer: (?:heap|stack-buffer|global|attempting)",
    ),
    "regression": _Signs(
        prose=r"(?:\ba|\bthis|possible|performance|^|\[) ?regression\b(?! (?:model|problem|task|test|tree|network|on|with))"
        r"|\bused to work|no longer works?|stopped working|\b(?:previously|last) worked"
        r"|\b(?:after|since) (?:\w+ ){0,2}(?:upgrad|updating|update\b)|\bworked (?:\w+ ){0,2}(?:before|until|previously)",
    ),
    "flaky": _Signs(
        prose=rf"\bflaky|\bintermittent|\bsporadic|\brace condition|(?:sometimes|randomly|occasionally) (?:it )?{_FAILS}"
        rf"|{_FAILS} (?:only )?(?:sometimes|randomly|occasionally|at random)|\bnot every (?:time|run)"
        r"|\b(?:one|\d) (?:run |time )?(?:in|out of) (?:\d+|three|four|five|ten) (?:runs|times)",
    ),
}
_COMPILED = {
    pattern: re.compile(pattern)
    for signs in _SIGNS.values()
    for pattern in (signs.title, signs.prose, signs.error, signs.unless)
    if pattern
}


def read_topics(
    title: str, prose: str, error: Failure | None, error_output: str | None
) -> tuple[Topic, ...]:
    title = title.lower()
    said = f"{title}\n{prose[:_MAX_PROSE].lower()}".replace("’", "'")
    shown = (f"{error.type}: {error.message}" if error else error_output or "").lower()
    return tuple(
        topic
        for topic, signs in _SIGNS.items()
        if _found(signs.error, shown)
        or (
            (_found(signs.title, title) or _found(signs.prose, said))
            and not _found(signs.unless, said)
        )
    )


def _found(pattern: str, text: str) -> bool:
    return bool(pattern) and _COMPILED[pattern].search(text) is not None
