import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from classifiers.reading.distributions import distribution_of, modules_of
from classifiers.reading.findings import CodeLink, Platform
from classifiers.reading.forms import form_fields, stated_kind
from classifiers.reading.prose import own_prose
from classifiers.reading.report import Report, read_report
from tests.classifiers.reading.threads import thread

GPU_NOISE = (
    "- GPU model and memory: RTX 3060\n\nThe sum is off by one.\n```\n"
    "2024-01-01 10:00:00.1: W a/dso_loader.cc:64] Could not load dynamic library 'libcudnn.so.8'\n"
    "2024-01-01 10:00:00.2: E a/cuda_driver.cc:9] failed call to cuInit: UNKNOWN ERROR\n```"
)
GIST = "0123456789abcdef0123456789abcdef"


def test_a_form_is_read_without_its_examples_and_empty_answers():
    body = (
        "### Issue type\n\nFeature Request\n\n### Logs\n\n_No response_\n\n"
        "### Code\n\n```\n### not a heading\n```\n\n**System**\n- OS (e.g., Ubuntu: 16.04): Fedora"
    )
    fields = form_fields(body)
    assert (fields["logs"], fields["code"], fields["os"]) == ("", "### not a heading", "Fedora")
    assert stated_kind(thread(body)) == "feature"
    assert stated_kind(thread("No form here")) is None


def test_prose_is_only_what_the_author_said():
    body = (
        "If you are reporting a vulnerability, please write to us.\n- Python version: 3.9\n"
        "turn() skips a notch.\nimport dials\ndial.turn(3)\n> somebody else\n[describe it here]\n"
        "### What happened?\n\n```shell\nThe knob then spins freely for a while.\n```"
    )
    assert own_prose(body) == "turn() skips a notch.\nThe knob then spins freely for a while."


@pytest.mark.parametrize(
    ("title", "body", "topics"),
    [
        ("Wrong sum on GPU", "", {"accelerator"}),
        ("Wrong sum", "It is correct on the CPU.", {"accelerator"}),
        ("Wrong sum", "InternalError: Blas GEMM launch failed", {"accelerator"}),
        ("Wrong sum", GPU_NOISE, set()),
        ("Wrong sum with tensorflow-gpu", "", set()),
        ("Wrong sum on GPU", "It also happens on the CPU.", set()),
        ("Sum is inconsistent between CPU and GPU", "", {"accelerator"}),
        ("Sum", "There is a large difference in the sum on CPU and GPU.", {"accelerator"}),
        ("Sum", "RuntimeError: CUDA error: an illegal memory access", {"accelerator"}),
        ("Sum", "RuntimeError: found two devices, cuda:0 and cpu!", {"accelerator"}),
        ("Sum on GPU", "It fails on both CPU and GPU.", set()),
        ("Wrong sum (CUDA 12.1, RTX 3060)", "", set()),
        ("Wrong sum without CUDA", "", set()),
        ("Wrong sum", "I get this error with CUDA 12.1 installed.", set()),
        ("Sum", "KeyError: 'barracuda'", set()),
        ("Sum", "AttributeError: 'list' object has no attribute 'cuda'", set()),
        ("Sum", "OSError: no file /home/ada/cuda/envs/gpu/a.txt", set()),
        ("Sum", "ValueError: bad rank for a tensor on /device:GPU:0", set()),
        ("Sum", "E tensorflow/cuda/cuda_blas.cc:9] bad rank", set()),
        ("My CUDA script stops", "NameError: name 'dial' is not defined", set()),
        ("Wrong sum on my machine", "It only happens on machines with little room.", set()),
        ("Wrong sum", "This only happens on macOS.", {"platform"}),
        ("Wrong sum", "I am on Windows 11.", set()),
        ("Sliding windows overlap", "", set()),
        ("Help", "ERROR: No matching distribution found for dials", {"install"}),
        ("Sum", "It is 10x slower than a loop.", {"performance"}),
        ("Sum", "My workaround is very slow.\n\nKeyError: 'a'", set()),
        ("Sum", "The call never returns.", {"hang"}),
        ("Flag is stuck at its default", "", set()),
        ("Sum", "Segmentation fault (core dumped)", {"crash"}),
        ("Sum", "This is a heap buffer overflow.", {"vulnerability"}),
        ("Sum", "```\n==7==AddressSanitizer: heap-use-after-free\n```", {"vulnerability"}),
        ("Sum", "This is not a security issue.", set()),
        ("Sum", "It used to work.", {"regression"}),
        ("Logistic regression model is wrong", "", set()),
        ("Sum", "It fails randomly.", {"flaky"}),
    ],
)
def test_topics_need_the_trouble_itself_and_not_its_surroundings(title, body, topics):
    assert set(read_report(thread(body, title=title)).topics) == topics


@pytest.mark.parametrize(
    ("body", "platform"),
    [
        (
            "- OS Platform: Rocky 9\n- CUDA/cuDNN version: 8.1 / 11.2\n- GPU model: A40",
            Platform("Rocky 9", "A40", None, "11.2", "8.1"),
        ),
        (
            "Ubuntu 22.04, RTX 4070 Ti, driver 535.54, CUDA 12.2, cuDNN 8.9.4",
            Platform("Ubuntu 22.04", "RTX 4070 Ti", "535.54", "12.2", "8.9"),
        ),
        ("| Driver Version: 535.54    CUDA Version: 12.2     |", Platform(driver="535.54")),
        (r'File "C:\oven\bake.py", line 1', Platform("Windows")),
        ("- OS Platform (e.g., Linux Ubuntu 16.04):\n- GPU model: n/a", Platform()),
    ],
)
def test_the_platform_is_what_the_reporter_has(body, platform):
    assert read_report(thread(body)).platform == platform


def test_code_links_are_the_reporters_and_point_at_github():
    body = (
        f"[run](https://colab.research.google.com/gist/ada/{GIST}/a.ipynb#scrollTo=x), "
        "https://colab.research.google.com/github/ada/lab/blob/main/a.ipynb. "
        "https://github.com/user-attachments/files/12/repro.zip "
        "https://github.com/user-attachments/files/13/error_log.txt "
        "https://colab.research.google.com/drive/abc "
        "https://github.com/acme/widgets/blob/main/widgets/core.py "
        f"https://gist.github.com.example.org/ada/{GIST}"
    )
    assert read_report(thread(body, ("bob", f"https://gist.github.com/bob/{GIST}"))).code_links == (
        CodeLink(f"https://gist.github.com/ada/{GIST}", "gist"),
        CodeLink("https://github.com/ada/lab/blob/main/a.ipynb", "github_file"),
        CodeLink("https://github.com/user-attachments/files/12/repro.zip", "attachment"),
        CodeLink("https://colab.research.google.com/drive/abc", "drive"),
    )


def test_cited_issues_are_this_repositorys():
    body = "Like #7, other/repo#8, https://github.com/acme/widgets/issues/9, #50\n```\n#3 main\n```"
    assert set(read_report(thread(body, ("bob", "see #4"))).cited_issues) == {7, 9}


@pytest.mark.parametrize(
    ("repo", "body", "package"),
    [
        ("scikit-learn/scikit-learn", "It fails", "scikit-learn"),
        ("acme/widgets", "import numpy as np\nimport widgets", "widgets"),
        ("acme/widgets", "import numpy as np\nfrom tensorflow import keras", "tensorflow"),
        ("acme/widgets", "import yaml", "pyyaml"),
        ("acme/widgets", "import Widgets from 'widgets'", None),
        ("acme/editor", "The pylint plug-in has the wrong colour", None),
    ],
)
def test_the_package_is_inferred_only_from_evidence(repo, body, package):
    assert read_report(thread(body, repo=repo)).package == package


def test_modules_and_distributions_map_both_ways():
    assert distribution_of("sklearn.svm") == "scikit-learn"
    assert distribution_of("google.protobuf.message") == "protobuf"
    assert (modules_of("PyYAML"), modules_of("more-itertools")) == (("yaml",), ("more_itertools",))


def test_an_error_that_is_only_named_is_not_quoted():
    report = read_report(thread("It raises a KeyError, where I would expect a ValueError."))
    assert (report.error, report.named_error, report.mentions_error) == (None, "KeyError", True)


PIECES = [
    *("\n", "\r\n", " ", "```", "### ", "- ", "> ", ": ", "(", "**", "<!--", "\x1b[1m", "\ud7ff"),
    *("Traceback (most recent call last):", 'File "a.py", line 1, in f', "KeyError: ", "E   "),
    *("in user code:", "----> 3 ", "Aborted", "Python version", "tensorflow ", "2.4", ".1", "rc"),
    *("CUDA/cuDNN version", " works ", "import tensorflow", "https://gist.github.com/", "#12", "İ"),
]


@given(st.lists(st.one_of(st.sampled_from(PIECES), st.text(max_size=3)), max_size=60).map("".join))
def test_any_text_gives_a_report_that_survives_storage(text):
    report = read_report(thread(text, ("ada", text[::2]), title=text[:40]))
    adapter = TypeAdapter(Report)
    assert adapter.validate_json(adapter.dump_json(report)) == report


def test_a_templates_link_is_not_the_reporters_code():
    link = f"[this notebook](https://gist.github.com/bob/{GIST})"
    assert (
        read_report(thread(f"See {link}, which shows how to export your model.")).code_links == ()
    )
    assert read_report(thread(f"I ran {link}.")).code_links


def test_a_part_of_a_word_is_not_taken_for_the_word():
    attachment = "https://github.com/user-attachments/files/12/logistic.zip"
    assert read_report(thread(attachment)).code_links == (CodeLink(attachment, "attachment"),)
    assert read_report(thread("### Issue type\n\nDocker")).stated_kind is None
    assert own_prose("Conversion: it drops a notch") == "Conversion: it drops a notch"
    body = "### Unexpected result\nKeyError: 1\n### Notes\nOnce I saw OSError: odd"
    assert read_report(thread(body)).error.type == "KeyError"
