"""Reads the reporter's operating system, accelerator and CUDA libraries."""

import re

from classifiers.reading.blocks import visible_text
from classifiers.reading.findings import Platform
from classifiers.reading.forms import form_fields
from classifiers.thread import Thread

_MAX_ANSWER = 80
_MAX_TEXT = 60_000
_EXAMPLES = re.compile(r"\((?:e\.g|for example)[^)]{0,200}\)|https?://\S+")
_OS_LABEL = re.compile(r"\bos\b|operating system|^platform|^system$|系统")
_GPU_LABEL = re.compile(r"\bgpus?\b(?! (?:version|support))|graphics card|accelerator|显卡")
_NO_ANSWER = re.compile(
    r"\W*(?:n/?a\b|no\b|none|not\b|nil|yes|true|false|unknown|irrelevant|all\b|any\b|cpu|could not"
    r"|<|-|$)",
    re.I,
)

# These three run on lower-case text.
_OS = re.compile(
    r"\b(?=[acdfgklmnoruw])(?:(?:ubuntu|debian|centos|fedora|rhel|red ?hat|manjaro|opensuse"
    r"|raspbian|linux mint|nixos"
    r"|arch ?linux|rocky linux|mac ?os(?: ?x)?|os ?x|freebsd|win(?=\s?(?:7|10|11)\b)"
    r"|(?<!sliding )(?<!rolling )windows(?= ?\d|[,.)\n]| (?:server|machine|pc|laptop|and|with)|$))"
    r"(?:[ -]?\d{1,2}(?:\.\d{1,2}){0,2})?|(?<=on )windows|(?<!many)linux|wsl2?|macbook|darwin"
    r"|(?<=on )(?:a |my )?mac|(?:google )?colab(?!\.)|kaggle|raspberry pi|win32|win_amd64)(?![a-z])"
)
_GPU = re.compile(
    r"\b(?=[abgijklmnpqrtvh1-5])(?=\w{0,12}(?:\d| \w))(?:(?:geforce |nvidia )?(?:rtx"
    r"|gtx?) ?-?a?\d{3,4}(?: ?(?:ti|super|m)\b)?|geforce \w+"
    r"|(?:tesla|quadro|titan|radeon|jetson|instinct) \w+|[ahvpb][12]00\b|k80\b|a10g?\b|l40s?\b"
    r"|(?:[1-5]0[5-9]0) ?ti\b|(?<=nvidia )[1-5]0[5-9]0"
    r"|(?<![\w=(,])(?<![=,] )[tl]4(?= gpu|\)|, ?\d+ ?gb)"
    r"|(?:(?<=nvidia )|(?<=colab )|(?<=on a ))[tl]4\b|rx ?\d{3,4}\b|arc a\d{3}"
    r"|(?:(?<=on a )|(?<=my ))[2-5]0[6-9]0\b|tpu[ -]?v\d\w*|v[2-6]e?-(?:8|16|32)\b|mi[1-3]\d0x?\b"
    r"|(?<=apple )m[1-5]\b|m[1-5] (?:pro|max))"
)
_LIBRARIES = {
    "driver": r"driver(?: version)?(?: is)?[ :*]{1,5}(\d{3}\.\d{1,3}(?:\.\d{1,3})?)",
    "cuda": r"cuda(?:[ -]?toolkit| runtime)?(?: version)?[ :=*v-]{0,30}(\d\d?+(?:\.\d)?+)"
    r"(?![\d%]| {2,12}\|)",
    "cudnn": r"(?<!cuda/)cudnn(?: version| library)?[ :=*v-]{0,30}(\d(?:\.\d{1,2})?)"
    r"(?![\d_]|\.dll)",
}
_LIBRARY_PATTERNS = {name: re.compile(pattern) for name, pattern in _LIBRARIES.items()}
_PATHS = (
    ("Windows", re.compile(r"\b[A-Za-z]:\\|\\site-packages\\|\.dll\b|\bDLL load")),
    ("macOS", re.compile(r"/Users/\w|/Library/|/opt/homebrew|\.dylib\b")),
    ("Linux", re.compile(r"/home/\w|/usr/(?:local/)?lib(?:64)?/|/opt/conda/|\.so\.\d")),
)
# What `nvcc --version` prints, all of which is about CUDA.
_NVCC = re.compile(r"(?:build )?cuda_(\d\d?\.\d)[\w./]*|release (\d\d?\.\d), v\d[\d.]*")
# The name of a cuDNN download starts with the CUDA that it is for.
_CUDNN_ARCHIVE = re.compile(r"cudnn-\d\d?\.\d-[a-z][\w-]{0,30}?-v(?=\d)")
_NUMBERS = re.compile(r"(?<![\d.])\d{1,2}(?:\.\d{1,2})?")


def read_platform(thread: Thread) -> Platform:
    """From the form's answers first, then from anything else that the reporter wrote or pasted."""
    body, *replies = thread.reporter_posts
    fields = form_fields(body)
    own_words = (visible_text(reply, quotes=False) for reply in replies)
    posts = (thread.title, visible_text(body)[:_MAX_TEXT], *own_words)
    text = _EXAMPLES.sub("", "\n".join(posts))
    lowered = text.lower()
    cuda, cudnn = _cuda_answer(fields.get("cuda/cudnn version", ""))
    toolkit = _plainly(lowered)
    os = _answer(fields, _OS_LABEL) or _found(_OS, text, lowered) or _os_of_paths(text)
    gpu = _answer(fields, _GPU_LABEL) or _found(_GPU, text, lowered)
    return Platform(
        os=os,
        gpu=gpu or _other_accelerator(f"{thread.title} {os}"),
        driver=_library("driver", lowered),
        cuda=cuda or _library("cuda", toolkit),
        cudnn=cudnn or _library("cudnn", toolkit),
    )


def _other_accelerator(text: str) -> str | None:
    """Nothing that `nvidia-smi` prints would help with a report about one of these."""
    if re.search(r"(?i)\btpu", text):
        return "TPU"
    return "mobile" if re.search(r"(?i)\b(android|ios|iphone|gpu delegate)\b", text) else None


def _answer(fields: dict[str, str], label: re.Pattern[str]) -> str | None:
    for name, value in fields.items():
        if value and name.count(" ") < 6 and "python" not in name and label.search(name):
            line = value.partition("\n")[0].strip("`* ")
            if not _NO_ANSWER.match(line):
                return line[:_MAX_ANSWER]
    return None


def _found(pattern: re.Pattern[str], text: str, lowered: str) -> str | None:
    found = pattern.search(lowered)
    if found is None:
        return None
    # Lower-casing can change the length of some letters, and with it every position.
    return text[found.start() : found.end()] if len(text) == len(lowered) else found[0]


def _os_of_paths(text: str) -> str | None:
    return next((name for name, paths in _PATHS if paths.search(text)), None)


def _library(name: str, lowered: str) -> str | None:
    """Leaves out nvidia-smi's "CUDA Version", which is only the newest that the driver allows."""
    versions = (found[1] for found in _LIBRARY_PATTERNS[name].finditer(lowered))
    lowest = {"driver": 100, "cuda": 7, "cudnn": 4}[name]
    return next((v for v in versions if int(v.partition(".")[0]) >= lowest), None)


def _plainly(lowered: str) -> str:
    """With build tags and file names put as "cuda 11.7" and "cudnn 8.1"."""
    named = _NVCC.sub(lambda found: f"cuda {found[1] or found[2]} ", lowered)
    return _CUDNN_ARCHIVE.sub("cudnn ", named)


def _cuda_answer(answer: str) -> tuple[str | None, str | None]:
    """TensorFlow's form asks for both in one field: "11.2 / 8.1"."""
    line = _plainly(answer.partition("\n")[0].lower()[:200])
    cuda, cudnn = _library("cuda", line), _library("cudnn", line)
    numbers = dict.fromkeys(_NUMBERS.findall(line))
    bare = [n for n in numbers if 4 <= float(n) < 20 and n not in (cuda, cudnn)]
    if cuda is None and cudnn is None and len(bare) >= 2 and min(map(float, bare[:2])) < 10:
        cudnn, cuda = sorted(bare[:2], key=float)
    elif cuda is None and bare and float(bare[0]) >= 8:
        cuda = bare[0]
    elif cudnn is None and bare and float(bare[0]) < 10:
        cudnn = bare[0]
    return cuda, cudnn
