"""Makes the git history of a small library, `tally`, whose `half` can be right or wrong."""

import os
import subprocess

MODULE = "src/tally/__init__.py"
RIGHT = "def half(number):\n    return number / 2\n"
WRONG = "def half(number):\n    return number / (number % 2)\n"
BROKEN = "def half(:\n"
PROJECT = '[project]\nname = "tally"\nversion = "0"\n'
EXTENSION = {"tally/_fast.so": "binary"}


def report(version):
    return f"""Halving an even number crashes, with tally {version} on Python 3.12 on Linux.

```python
import tally
print(tally.half(4))
```

```
Traceback (most recent call last):
  File "go.py", line 2, in <module>
    print(tally.half(4))
ZeroDivisionError: division by zero
```"""


def wrong_result(version, wish=""):
    code = "```python\nimport tally\nprint(tally.half(4))\n```"
    said = f"The result is wrong with tally {version} on Python 3.12 on Linux."
    return f"{said}\n\n{code}\n\nI get:\n\n```\n[444]\n```\n\n{wish}"


class History:
    def __init__(self, path, files=None):
        self.path, self.day, self._notes = path, "2024-03-01", 0
        path.mkdir(parents=True)
        self.git("init", "-b", "main")
        self.commit("Begin", {"pyproject.toml": PROJECT, MODULE: RIGHT, **(files or {})})

    def git(self, *arguments):
        when = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{self.day}T12:00:00Z")
        variables = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", **when}
        command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        done = subprocess.run(
            [*command, *map(str, arguments)], cwd=self.path, env=variables, capture_output=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.decode().strip()

    @property
    def head(self):
        return self.git("rev-parse", "HEAD")

    def write(self, files):
        """None deletes a file."""
        for name, text in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).unlink(missing_ok=True)
            if text is not None:
                (self.path / name).write_text(text)

    def commit(self, message, files):
        self.write(files)
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", message)
        return self.head

    def noise(self, count=2):
        for _ in range(count):
            self._notes += 1
            self.commit("Add a note", {f"notes/{self._notes}.txt": "note"})

    def merge(self, branch, message):
        self.git("merge", "--no-ff", branch, "-m", message)
        return self.head

    def release(self, version, index=None, built=(), requires=()):
        self.git("tag", f"v{version}")
        if index:
            self.publish(version, index, built, requires)

    def publish(self, version, index, built=(), requires=(), name="tally"):
        """`built` has files that a build would add."""
        paths = (self.path / "src").rglob("*.py")
        files = {str(p.relative_to(self.path / "src")): p.read_text() for p in paths}
        index.publish(name, version, self.day, requires, files=files | dict(built))

    def fix_between_nightlies(self, index, nightly_index, beside=()):
        """The commit that mends a compiled library after 1.0. `beside` is changed on its day."""
        self.commit("Simplify", {MODULE: WRONG, "src/tally/_fast.c": "1"})
        self.release("1.0", index, EXTENSION)
        self.commit("Speed up", {"src/tally/_fast.c": "2"})
        for day in (10, 15, 20, 25):
            self.day = f"2024-03-{day}"
            self.noise(1)
            if day == 20:
                self.commit("Tune", dict(beside))
                fixing = self.commit("Divide by two (#57)", {MODULE: RIGHT})
            self.publish(f"1.1.dev202403{day}", nightly_index, EXTENSION)
        return fixing
