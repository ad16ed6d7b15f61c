"""How short the examples of real reports get, and how many of the fixed ones get a test.

usage: minimal_examples.py FILE [--package NAME] [--every N] [--lines N] [--seconds N] [--save DIR]

FILE has one issue a line, with its `package` unless --package names it. Each example is run once
more here, in a fresh sandbox, and compared with the reporter's own script.
"""

import argparse
import gzip
import json
import statistics
import tempfile
import time
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from bot.config import Config, Stages
from bot.repro.lab import Lab
from bot.repro.minimise.pytest_file import Issue
from bot.repro.minimise.source import count_lines
from bot.repro.minimise.stage import minimise
from bot.repro.minimise.subject import place_of
from bot.repro.reproduce import reproduce
from bot.repro.runs import Program
from bot.repro.verdicts.errors import failure_of, same_failure
from bot.store.database import open_database
from bot.triage.assess import assess
from bot.triage.knowledge import Knowledge
from bot.triage.values import Project
from classifiers.thread import Thread

LONG = 20


@dataclass(frozen=True)
class Result:
    posted: int
    lines: int  # as posted, where there is no example
    same: bool | None  # None without an example
    fixed: bool
    tested: bool  # the test failed before, and passed after
    tried: int
    seconds: int
    why_not: str


def requests(path, package, lab):
    """Each issue that has code to run, with its request."""
    with (
        (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines,
        tempfile.TemporaryDirectory() as folder,
        closing(open_database(f"sqlite:///{folder}/db")) as db,
    ):
        knowledge = Knowledge(db)
        for row in map(json.loads, lines):
            issue = Issue(row["repo"], row["number"], row["title"])
            thread = Thread(issue.repo, issue.number, issue.title, row["body"], "")
            thread = replace(thread, created_at=row.get("created_at"))
            config = Config(package=package or row["package"], stages=Stages(bisect=False))
            request = assess(thread, Project(config), knowledge, published=lab.published).request
            if request and request.report.snippet:
                yield issue, request


def pasted_lines(request):
    snippet = request.report.snippet
    return count_lines(snippet.code, *(text for _, text in snippet.files))


def fails_alike(lab, request, evidence, example):
    """The same error from the same place; or else only lines that the original prints too."""
    original = evidence.reproduction
    environment = lab.environment(original.spec)
    run = lab.run(environment, Program(example.script), request.limits)
    if original.baseline.symptoms[0].kind == "error":
        before, error = evidence.error, failure_of(run)
        return bool(error) and same_failure(before, error) and place_of(before) == place_of(error)
    whole = lab.run(environment, original.program, request.limits)
    printed = [set((each.stdout + each.stderr).split("\n")) - {""} for each in (run, whole)]
    shown = {line.strip() for line in example.reproduction.baseline.symptoms[0].shown.split("\n")}
    return bool(printed[0] & printed[1]) or any(line in run.stderr for line in shown - {""})


def measure(lab, issue, request, budget, folder):
    """None unless it is reproduced."""
    evidence = reproduce(request, lab)
    if evidence.verdict != "reproduced":
        return None
    began = time.monotonic()
    made = minimise(request, evidence, lab, issue, budget)
    seconds, example, test = round(time.monotonic() - began), made.example, made.test
    if folder:
        texts = evidence.script, example and example.script, test and test.source
        name = f"{evidence.package}-{issue.number}.txt"
        (folder / name).write_text("\n-----\n".join(filter(None, texts)), encoding="utf-8")
    posted = example.posted_lines if example else pasted_lines(request)
    return Result(
        posted,
        example.lines if example else posted,
        example and fails_alike(lab, request, evidence, example),
        evidence.status == "fixed",
        bool(test and test.passed_on),
        example.tried if example else 0,
        seconds,
        made.no_test,
    )


def summarise(results):
    if long := [each.lines / each.posted for each in results if each.posted >= LONG]:
        print(f"{len(long)} of {LONG} lines or more: median share {statistics.median(long):.0%}")
    same = [each.same for each in results if each.same is not None]
    print(f"{len(same)} examples for {len(results)} reproduced; {sum(same)} fail in the same way")
    tested = [each.tested for each in results if each.fixed]
    print(f"{sum(tested)} of {len(tested)} seen fixed have a test that fails, and then passes")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("file", type=Path)
    parser.add_argument("--package")
    parser.add_argument("--every", type=int, default=1, help="take every Nth issue")
    parser.add_argument("--lines", type=int, default=0, help="of those with this much code")
    parser.add_argument("--seconds", type=int, default=120, help="the budget for each")
    parser.add_argument("--save", type=Path, help="a folder for each script, example and test")
    args, lab, results = parser.parse_args(), Lab(), []
    if args.save:
        args.save.mkdir(parents=True, exist_ok=True)
    found = requests(args.file, args.package, lab)
    chosen = [each for each in found if pasted_lines(each[1]) >= args.lines][:: args.every]
    for issue, request in chosen:
        if result := measure(lab, issue, request, args.seconds, args.save):
            print(f"{issue.repo}#{issue.number}: {result}", flush=True)
            results.append(result)
    summarise(results)


if __name__ == "__main__":
    main()
