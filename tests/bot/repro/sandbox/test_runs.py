"""A script behaves as under `python script.py`, and its ending is reported truly."""

import py_compile
from dataclasses import replace

import pytest

from bot.repro.runs import Limits, Program, RaisedFrame
from bot.repro.sandbox.cache import make_folder
from bot.repro.sandbox.launcher import Layout
from bot.repro.sandbox.pythons import fetch_python
from bot.repro.sandbox.staging import BadProgram


def write(folder, files):
    for name, text in files.items():
        make_folder((folder / name).parent)
        (folder / name).write_text(text)
        (folder / name).chmod(0o644)
    return folder


def test_the_script_is_main_with_source_arguments_and_no_input(run):
    result = run(
        """
        import inspect, pickle, sys
        class Kept: pass
        pickle.loads(pickle.dumps(Kept()))
        open("written", "w").close()
        print(__name__, sys.argv[1:], inspect.getsource(Kept).strip(), repr(sys.stdin.read()), "é")
        """,
        arguments=("--size", "two words"),
    )
    assert result.stdout == "__main__ ['--size', 'two words'] class Kept: pass '' é\n"
    assert (result.outcome, result.exit_status) == ("passed", 0)


def test_spawned_workers_and_exit_handlers_run(run):
    result = run("""
        import atexit, multiprocessing
        def double(n): return 2 * n
        if __name__ == "__main__":
            atexit.register(print, "last")
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                print(pool.map(double, [2]))
    """)
    assert result.stdout == "[4]\nlast\n"


def test_an_exception_comes_with_its_frames_and_causes(run):
    result = run("import json\ntry: json.loads('')\nexcept ValueError: {}['key']")
    assert (result.outcome, result.exit_status) == ("raised", 1)
    assert (result.raised.type, result.raised.message) == ("KeyError", "'key'")
    assert result.raised.frames == (RaisedFrame("script", "repro.py", 3, "<module>"),)
    assert [kind for kind, _ in result.raised.causes] == ["JSONDecodeError"]
    assert "script_runner" not in result.stderr


@pytest.mark.parametrize(
    ("script", "kind", "line"),
    [
        ("\ndef broken(:", "SyntaxError", 2),
        ("def again(): again()\nagain()", "RecursionError", 1),
        ("raise ValueError('\\ud800' + 'x' * 10**6)", "ValueError", 1),
        ("class Odd(Exception): __str__ = None\nraise Odd", "Odd", 2),
        ("import os; os.closerange(3, 1024); 1 / 0", "ZeroDivisionError", 1),
        ("raise KeyboardInterrupt", "KeyboardInterrupt", 1),
    ],
)
def test_awkward_exceptions_are_reported(run, script, kind, line):
    raised = run(script).raised
    assert (raised.type, raised.frames[-1].line) == (kind, line)


def test_a_real_signal_is_told_from_an_exit_status(run):
    crash = run("import ctypes\nprint('before')\nctypes.string_at(0)")
    assert (crash.outcome, crash.signal, crash.last_line) == ("signalled", "SIGSEGV", 3)
    assert crash.stdout == "before\n"
    imitation = run("exit(139)")
    assert (imitation.outcome, imitation.signal, imitation.exit_status) == ("exited", None, 139)


def test_variables_are_set_unless_they_would_change_the_supervisor(run):
    variables = (("MODE", "a b"), ("PYTHONHOME", "/nowhere"), ("A=B", "c"), ("NUL", "\0"))
    assert run("import os; print(os.environ['MODE'])", variables=variables).stdout == "a b\n"


def test_the_oldest_python_is_served_alike(sandbox):
    layout = Layout(fetch_python(sandbox.cache, "3.6"))
    program = Program("import sys\nprint(sys.version_info[:2], 'é')\n1 / 0")
    result = sandbox.run(layout, program, Limits())
    assert (result.stdout, result.raised.type) == ("(3, 6) é\n", "ZeroDivisionError")


def test_helpers_are_importable(run):
    assert run("import tools.extra", helpers={"tools/extra.py": "print(1)"}).stdout == "1\n"


def test_a_private_checkout_with_a_src_layout_is_importable(run, tmp_path):
    write(tmp_path, {"src/own/__init__.py": "def fail():\n    raise ValueError"}).chmod(0o700)
    frame = run("import own; own.fail()", checkout=tmp_path).raised.frames[-1]
    assert frame == RaisedFrame("checkout", "src/own/__init__.py", 2, "fail")


def test_a_checkout_edit_beats_old_bytecode_and_leaves_the_original(run, tmp_path):
    write(tmp_path, {"own.py": "print(1)"})
    unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
    py_compile.compile(tmp_path / "own.py", invalidation_mode=unchecked)
    result = run("import own", checkout=tmp_path, checkout_edits={"own.py": "print(2)"})
    assert result.stdout == "2\n"
    assert (tmp_path / "own.py").read_text() == "print(1)"


def test_a_checkouts_hidden_files_and_outward_links_stay_behind(run, tmp_path):
    checkout = write(tmp_path / "checkout", {".git/config": "", ".env": "", "own.py": ""})
    write(tmp_path, {"canary": "secret"})
    (checkout / "outward").symlink_to(tmp_path / "canary")
    (checkout / "hidden").symlink_to(checkout / ".env")
    (checkout / "parent").symlink_to(tmp_path)
    (checkout / "alias.py").symlink_to(checkout / "own.py")
    result = run("import os; print(sorted(os.listdir('/checkout')))", checkout=checkout)
    assert result.stdout == "['alias.py', 'own.py']\n"


@pytest.mark.parametrize("field", ["checkout_edits", "helpers"])
@pytest.mark.parametrize("name", ["../canary.py", "/tmp/canary.py", ""])
def test_a_path_that_leaves_its_folder_is_refused(run, tmp_path, field, name):
    with pytest.raises(BadProgram, match="not a path inside"):
        run("", checkout=tmp_path, **{field: {name: ""}})


def test_a_library_edit_covers_one_file_for_one_run(sandbox, layout):
    with sandbox.cache.scratch() as folder:
        write(folder, {"library.py": "raise KeyError(1)"})
        py_compile.compile(folder / "library.py")
        layout = replace(layout, site_packages=folder)
        edited = Program("import library", library_edits={"library.py": "raise KeyError(2)"})
        assert sandbox.run(layout, edited, Limits()).raised.message == "2"
        original = sandbox.run(layout, Program("import library"), Limits()).raised
        assert original.message == "1"
        assert original.frames[-1] == RaisedFrame("library", "library.py", 1, "<module>")
        with pytest.raises(BadProgram, match=r"no file absent\.py"):
            sandbox.run(layout, Program("", library_edits={"absent.py": ""}), Limits())
