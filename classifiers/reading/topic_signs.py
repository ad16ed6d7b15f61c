"""The wording that marks each topic. Every pattern is for lower-case text."""

import re
from dataclasses import dataclass

from classifiers.reading.findings import Topic


@dataclass(frozen=True)
class Signs:
    title: re.Pattern[str] | None = None  # says enough in a title, though not in the body
    prose: re.Pattern[str] | None = None  # in the title or the body
    needs: tuple[str, ...] = ()  # for speed, `prose` is tried only on lines with one of these
    unless: re.Pattern[str] | None = None  # outweighs the title and the prose, but not the error
    title_yields_to: re.Pattern[str] | None = None  # errors with a plainer cause than the title's
    error: re.Pattern[str] | None = None
    aside_beside_exception: bool = False  # a report of an exception only mentions it in passing


def _phrases(*patterns: str) -> re.Pattern[str]:
    """Any of these, starting where a word starts."""
    return re.compile(rf"(?<![a-z])(?=[a-z\d])(?:{'|'.join(patterns)})", re.M)


def _anywhere(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns))


# Not a part of a name such as tensorflow-gpu, and not a version in a list of what is installed.
_DEVICE = (
    r"(?<![\w-])(?<!tensorflow )(?<!tf )(?:multi-?)?(?:[gt]pus?|cuda|rocm|mps)\b(?![ :=v-]*\d+\.\d)"
)
_SYSTEM = (
    r"(?:(?<!ing )windows(?! fatal)|(?<=using )windows"
    r"|win ?(?:7|10|11|32)|mac ?os|os ?x|mac|macbook"
    r"|apple (?:silicon|m[1-4])|android|ios|iphone|raspberry|rpi|jetson|arm(?:64|v\d\w?)?|aarch64"
    r"|s390x|ppc64\w*|powerpc|32-?bit (?:python|system|linux|platform)|esp32|arduino|cortex"
    r"|big[- ]endian (?:machine|system)|freebsd|pypy|pyodide)\b"
)
_LINUX = r"(?:linux|ubuntu|x86|wsl)"
_ON = r"(?:on|with|in|using|under|for) (?:(?!no |not )\w+ )?"
_SOON = r"(?: \w+){0,3}"
_AFFIRMED = r"(?<!not )(?<!n't )(?<!no )(?<!never )(?<!without )(?<!not a )"
_FINE = (
    rf"{_AFFIRMED}(?:works|worked|fine|ok|correct(?:ly)?|passes|as expected"
    r"|(?:runs?|ran|work|working) (?:well|normally|perfectly)|no (?:error|problem|issue)s?)\b"
)
_FAILS = r"(?:fail\w*|crash\w*|breaks?|broken|errors?|wrong|happens?|occurs?|hangs?|nans?)\b"
_NOT = r"(?:not|(?:does|did|do|is|ca)n't|cannot)"
_DIFFERS = r"(?:differ|disagree|inconsisten|mismatch)"
_BOTH_DEVICES = r"\b(?:cpus?\b.{1,20}\b[gt]pu|[gt]pus?\b.{1,20}\bcpu)"
_NOT_AMONG_VERSIONS = r"(?![^()]{0,60}\d\.?\d[^()]{0,60}\))"  # as in "(CUDA 12.1, RTX 3060)"
_PROCESS = r"(?:process|interpreter|python|runtime|kernel|session)"

_ACCELERATOR = Signs(
    title=_phrases(
        rf"{_AFFIRMED}{_DEVICE}{_NOT_AMONG_VERSIONS}",
        rf"(?:cudnn|cublas|nccl|tensorrt|tpustrategy|rtx|nvidia){_NOT_AMONG_VERSIONS}",
        r"cuda[ v-]*\d[\d.]* (?:support|compat)|(?:support(?: for)?|with|using) cuda",
    ),
    title_yields_to=_anywhere(r"^(?:name|syntax|indentation|modulenotfound)error"),
    prose=_phrases(
        rf"only{_SOON} (?:on|with) (?:\w+ )?{_DEVICE}",
        rf"{_DEVICE}[- ](?:only|specific)",
        rf"{_FINE}{_SOON} {_ON}cpus?\b",
        rf"{_ON}cpu,?{_SOON} {_FINE}",
        rf"{_NOT} (?:happen|occur|fail){_SOON} {_ON}cpu",
        rf"{_FAILS}{_SOON} {_ON}{_DEVICE}",
        rf"{_ON}{_DEVICE},?{_SOON} (?:{_FAILS}|i (?:\w+ )?get)\b",
        rf"{_DEVICE} (?:is )?{_NOT} (?:being )?(?:detected|found|used|recogni|visible)",
        rf"{_NOT} (?:detect|find|see|use|recogni[sz]e) (?:\w+ )?[gt]pus?\b",
        rf"{_DIFFERS}[^.\n]{{0,60}} (?:between|on) (?:the )?{_BOTH_DEVICES}",
        rf"{_BOTH_DEVICES}[^.\n]{{0,40}}{_DIFFERS}",
    ),
    needs=("gpu", "tpu", "cpu", "cuda", "graphics", "rocm", "mps"),
    unless=_phrases(
        rf"(?:both|either|(?:{_FAILS}|same|reproduc\w+){_SOON} (?:on|with))"
        r" (?:on )?(?:the )?[cg]pu (?:and|or|&) (?:on )?(?:the )?[cg]pu",
        r"(?:also|same \w+|even)(?: \w+){0,2} on (?:the |a )?cpu",
        r"on (?:the )?cpu (?:too|as well)",
        rf"{_AFFIRMED}(?:fails|crashes)(?: (?!not)\w+){{0,3}} on (?:the )?cpu",
        r"with (?:or|and) without (?:a |the )?gpu",
        rf"(?:no|without(?: a)?|{_NOT} have a) gpu\b"
        r"(?! (?:is|was|dev|found|detect|kernel|impl|support|it ))",
        r"not (?:\w+ ){0,2}(?:gpu|cuda)[- ](?:related|specific|only)",
    ),
    error=_anywhere(
        # The device's own libraries speaking, or the device as the subject of the complaint.
        r"(?<![a-z])(?:cuda_?(?:error|exec|launch|\w+\(\))|nccl|libdevice|ptxas|miopen)",
        r"(?<![a-z])cu(?:dnn|blas|fft|solver|sparse)_|op ?(?:type )?'?cudnn",
        r"(?<![a-z])(?:lib)?cu(?:da|dnn|blas|fft|solver|sparse|rand)\w*\.(?:dll|so|\d)",
        r"(?<![\w/\\.'\"-])(?:cuda|cudnn|cublas|[gt]pus?|mps)(?![\w/\\'\"-]|\.\w|:\d)",
        r"\b(?:oom|assign a device|to device|kernel)\b.{0,200}(?<!xla_)[gt]pu\b",
        r"cuda:\d.{0,40}cpu|cpu.{0,40}cuda:\d|torch\.cuda\.\w+tensor",
        r"gpu ?(?:sync|launch|delegate )|for '[gt]pu' devices",
        r"no algorithm worked|convolution algorithm|blas x?s?gemm|thenrnn|dnn (?:library|impl)",
        r"kernel image|host->device|device copy function|dst tensor is not init",
    ),
)
_PLATFORM = Signs(
    title=_phrases(_SYSTEM),
    prose=_phrases(
        rf"only{_SOON} (?:on|under) (?:an? |my )?{_SYSTEM}",
        rf"{_SYSTEM}[- ](?:only|specific)|specific to {_SYSTEM}",
        rf"{_FINE}{_SOON} {_ON}{_LINUX}",
        rf"on {_LINUX},?{_SOON} {_FINE}|{_LINUX} (?:is|works) (?:fine|ok)",
        rf"{_NOT} (?:happen|occur|fail){_SOON} on {_LINUX}",
    ),
    needs=("only", "specific", "linux", "ubuntu", "x86", "wsl"),
    unless=_phrases(
        rf"(?:also|same (?:error|problem|issue|result|thing)|both|even){_SOON} (?:on|and) {_LINUX}",
        rf"on {_LINUX} (?:too|as well)|{_LINUX} and (?:on )?(?:windows|mac)",
    ),
    error=_anywhere(r"dll load failed|winerror|\.dll\b|\.dylib\b|mach-o|win32 application"),
)
_INSTALL = Signs(
    title=_phrases(
        r"(?:re|un)?install(?:ing|ation|s)?\b(?<!after installing)|pip3?\b|bazel|cmake|wheels?\b",
        r"(?:build|compil)\w* (?:\S+ ){0,3}from source",
        r"(?:build|compilation) (?:fail|error|issue|broken)",
        r"(?:can(?:no|')t|unable to|fail(?:s|ed) to) (?:import|build|compile) (?:tensorflow|tf)\b",
        r"import (?:\w+ )?(?:fail|error|crash)|native tensorflow runtime",
    ),
    prose=_phrases(
        r"(?:can(?:no|')t|unable to|fail\w* to|not able to|could(?: not|n't)) (?:pip )?install",
        r"install\w* (?:fails|failed)",
    ),
    needs=("install",),
    error=_anywhere(
        r"dll load failed|cannot open shared object|undefined symbol|symbol not found|glibc",
        r"library not loaded|could not (?:load|locate|find) (?:library|\S+\.dll)",
        r"_pywrap_tensorflow|native tensorflow runtime|incompatible architecture",
        r"no matching distribution|could not find a version|resolutionimpossible|cannot install",
        r"not a supported wheel|failed (?:building wheel|to build)|subprocess-exited-with-error",
        r"could not (?:build wheels|install)|build did not complete|visual c\+\+ [\d.]+ or greater",
    ),
)
_PERFORMANCE = Signs(
    title=_phrases(
        r"slow|performance\b|speed\b|latency|throughput|overhead|too long",
        r"faster(?: (?:than|but|on|with|without|when|if|in|for)\b|[,.?!]|$)|oom\b|out of memory",
        r"memory (?:us|consum|grow|increas|leak)|(?:high|excessive|huge|much) (?:\w+ )?(?:memory"
        r"|ram)\b",
    ),
    prose=_phrases(
        r"memory[ -]leak|leak\w* memory|(?:memory|ram)\b" + _SOON + " (?:grow(?!th)|increas)",
        r"(?:\dx|times|much|significantly|\d%) slower|slowdown",
        r"(?:very|extremely|too|really) slow|performance (?:regression|drop|degrad)",
        r"(?:takes?|took) (?:\w+ ){0,2}\d[\d.]{0,9} ?(?:m?s|sec\w*|min\w*|hours?)\b[^.]{0,60}"
        r"\b\d[\d.]{0,9} ?(?:m?s|sec\w*|min\w*|hours?)\b",
    ),
    needs=("memory", "slow", "performance", "ram ", "take", "took"),
    error=_anywhere(r"^(?:memory|resourceexhausted|outofmemory)error|bad_alloc"),
    aside_beside_exception=True,
)
_HANG = Signs(
    title=_phrases(
        r"stuck\b(?! at (?:\d|(?:\w+ ){0,3}(?:value|default)\b))",
        r"freezes\b(?! the\b)|stalls?\b",
    ),
    prose=_phrases(
        rf"{_AFFIRMED}(?:hang(?:s|ing)?\b(?! of)|hung\b|dead-?lock|(?:infinite|endless) loop)",
        r"never (?:returns|finishes|ends|terminates|completes|exits)(?! (?:an?|the|any)\b)",
        r"(?:runs?|blocks?|waits?|loops?|spins?|stuck)(?: \w+)? (?:forever|indefinitely)",
        rf"(?:{_PROCESS}|program|script|training|it) (?:just |gets |is )?(?:freezes|stuck(?! at))",
    ),
    needs=("hang", "hung", "lock", "loop", "never", "forever", "indefinite", "freezes", "stuck"),
    error=_anywhere("^keyboardinterrupt"),
    aside_beside_exception=True,
)
_CRASH = Signs(
    prose=_phrases(
        rf"{_AFFIRMED}(?:core dump|seg(?:mentation)?[ -]?fault)",
        rf"(?:kills|crashes|aborts) (?:the )?{_PROCESS}",
        rf"{_PROCESS} (?:just )?(?:is killed|die[sd]|exits|restart|crash|aborts)",
    ),
    needs=("core", "fault", "kernel", "runtime", "session", "process", "interpreter", "python"),
    error=_anywhere("^sig[a-z]+:"),
    aside_beside_exception=True,
)
_REGRESSION = Signs(
    prose=_phrases(
        r"(?:(?:a|this|possible|performance) |^|(?<=\[))regression\b"
        r"(?! (?:model|problem|task|test|tree|network|on|with))",
        r"used to work|no longer works?|stopped working|previously worked",
        r"(?:after|since) (?:\w+ ){0,2}(?:upgrad|updating|update\b)",
        r"worked (?:\w+ ){0,2}(?:before|until|previously)",
    ),
    needs=("regression", "work", "upgrad", "updat"),
)
_FLAKY = Signs(
    prose=_phrases(
        r"flaky\b|intermittent|sporadic|race condition|not every (?:time|run)",
        rf"(?:sometimes|randomly|occasionally) (?:it )?{_FAILS}",
        rf"{_FAILS} (?:only )?(?:sometimes|randomly|occasionally|at random)",
        r"(?:one|\d) (?:run |time )?(?:in|out of) (?:\d+|three|four|five|ten) (?:runs|times)",
    ),
    needs=("flaky", "intermittent", "sporadic", "race", "time", "random", "occasional", "run"),
)

SIGNS: dict[Topic, Signs] = {
    "accelerator": _ACCELERATOR,
    "platform": _PLATFORM,
    "install": _INSTALL,
    "performance": _PERFORMANCE,
    "hang": _HANG,
    "crash": _CRASH,
    "regression": _REGRESSION,
    "flaky": _FLAKY,
}
