import pytest

from classifiers.reading.findings import Failure, Frame
from classifiers.reading.frames import library_of
from classifiers.signatures.fingerprint import signature_of
from classifiers.signatures.headline import headline_key
from classifiers.signatures.places import call_of


def key(line):
    return headline_key(signature_of(*line.split(": ", 1)))


def failure(*frames):
    return Failure("E", "m", "s", tuple(Frame(p, 1, f, library=library_of(p)) for p, f in frames))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("ImportError: DLL load failed: Modul fehlt", "ImportError: DLL load failed with code 5"),
        ("ImportError: DLL load failed while importing _c: no", "ImportError: DLL load failed"),
        ("ImportError: No module named kiln", "ModuleNotFoundError: No module named 'kiln'"),
        ("ValueError: Input X contains NaN", "ValueError: Input contains NaN, or is too large"),
        ("OSError: liba.so.1: cannot open the file", "OSError: libb.so: cannot open the file"),
    ],
)
def test_wordings_of_one_error_share_a_headline(one, other):
    assert key(one) == key(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("ImportError: No module named 'kiln'", "ImportError: No module named 'wheel'"),
        ("SIGABRT: Check failed: shelf.ok()", "SIGABRT: Check failed: door.shut()"),
        ("TypeError: the cone is unknown", "KeyError: the cone is unknown"),
    ],
)
def test_other_errors_do_not(one, other):
    assert key(one) != key(other)


@pytest.mark.parametrize(
    "folder", ["/home/kiln/env/lib/python3.9/site-packages/", "C:\\Py\\Lib\\site-packages\\"]
)
def test_a_place_is_the_same_on_every_machine_and_skips_wrappers(folder):
    inside = [
        ("kiln/base.py", "wrapper"),
        ("kiln/oven/core.py", "fire"),
        ("kiln/cones.py", "check"),
    ]
    call = call_of(failure(("job.py", "main"), *((folder + path, name) for path, name in inside)))
    assert (str(call.entered), call.raised.file) == ("fire in kiln/oven/core.py", "kiln/cones.py")


def test_the_reporters_own_code_is_no_place():
    assert call_of(failure(("/env/site-packages/kiln/a.py", "run"), ("job.py", "callback"))) is None
