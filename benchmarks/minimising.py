"""How many runs the reducer needs, beside line-by-line delta debugging (ddmin).

usage: minimising.py

Both ask the same judge, in the real sandbox, and no script is run twice. ddmin's count ends at the
run that gave its final result. The reducer's ends at its first result that is as small. The scripts
are this file's own, and are not buried in lines that one slice would remove.
"""

import statistics
from dataclasses import replace
from itertools import pairwise
from textwrap import dedent

from bot.repro.environments.spec import EnvironmentSpec
from bot.repro.evidence import Evidence, Reproduction
from bot.repro.lab import Lab
from bot.repro.minimise.builds import Tester
from bot.repro.minimise.search import Search
from bot.repro.minimise.source import count_lines, formatted
from bot.repro.minimise.subject import Subject, study
from bot.repro.request import Request
from bot.repro.runner import Runner
from bot.repro.runs import Limits, Program
from bot.repro.verdicts.claim import Baseline, Symptom
from bot.repro.verdicts.errors import failure_of
from bot.repro.verdicts.plain import inferred_trace
from bot.repro.verdicts.values import Reader
from classifiers.reading.code.syntax import parse, statement_sources
from classifiers.reading.report import read_report
from classifiers.thread import Thread

SPEC = EnvironmentSpec("packaging", "23.1", "3.11")
SCRIPTS = {
    "notebook": """
        import json
        import collections
        from packaging.version import Version
        from packaging.specifiers import SpecifierSet
        raw = '{"alpha": ["1.0", "1.1"], "beta": ["2.0", "nightly"]}'
        index = json.loads(raw)
        print(len(index))
        counts = collections.Counter()
        counts.update(index)
        print(counts)
        wanted = SpecifierSet(">=1.0")
        wanted &= "<3"
        print(wanted)
        alpha = index["alpha"]
        alpha.sort()
        print(list(wanted.filter(alpha)))
        beta = index["beta"]
        beta = beta + ["2.1"]
        beta.reverse()
        newest = max(beta, key=Version)
        print(newest)
        report = {"beta": newest}
        print(json.dumps(report))
    """,
    "functions": """
        import logging
        from packaging.requirements import Requirement
        log = logging.getLogger("audit")
        def clean(line):
            line = line.partition("#")[0]
            return line.strip()
        def read(text, strict=True):
            found = []
            for line in text.splitlines():
                line = clean(line)
                if not line:
                    continue
                log.debug("reading %s", line)
                found.append(Requirement(line))
            return found
        def show(found):
            for each in found:
                print(each.name, each.specifier)
        def main():
            logging.basicConfig(level="INFO")
            text = "rich>=1  # colours\\n\\nflask=>2\\n"
            found = read(text)
            show(found)
        if __name__ == "__main__":
            main()
    """,
    "class": """
        from dataclasses import dataclass, field
        from packaging.markers import Marker
        from packaging.version import Version
        @dataclass
        class Target:
            name: str
            python: str = "3.11"
            extras: list = field(default_factory=list)
            def version(self):
                return Version(self.python)
            def describe(self):
                return f"{self.name} on {self.version()}"
            def wants(self, condition):
                environment = {"python_version": self.python}
                environment["extra"] = ",".join(self.extras)
                marker = Marker(condition)
                return marker.evaluate(environment)
        server = Target("server")
        laptop = Target("laptop", "3.9", ["gui"])
        print(server.describe())
        print(laptop.describe())
        print(laptop.wants("extra == 'gui'"))
        print(server.wants("os_name ~= 'posix'"))
    """,
    "one object": """
        from packaging.specifiers import SpecifierSet
        from packaging.utils import canonicalize_name
        settings = {}
        settings["name"] = canonicalize_name("My_App")
        settings["python"] = ">=3.9"
        settings["retries"] = 3
        settings["timeout"] = 30
        settings["index"] = "main"
        settings["cache"] = True
        settings["pre"] = False
        settings["pin"] = "~=1"
        settings["colour"] = "auto"
        settings["jobs"] = 4
        settings["quiet"] = False
        settings.setdefault("extras", [])
        settings["extras"].append("gui")
        settings["extras"].append("cli")
        settings.pop("colour")
        settings.update(verbose=1)
        pin = SpecifierSet(settings["pin"], prereleases=settings["pre"])
        print(pin)
    """,
    "literals": """
        from packaging.utils import parse_wheel_filename
        WHEELS = [
            "alpha-1.0-py3-none-any.whl",
            "alpha-1.1-py3-none-any.whl",
            "beta-2.0-cp311-cp311-win_amd64.whl",
            "beta-2.0-cp312-cp312-win_amd64.whl",
            "gamma-0.1-py3-any.whl",
            "gamma-0.2-py3-none-any.whl",
            "delta-5-py2.py3-none-any.whl",
        ]
        by_name = {}
        try:
            for wheel in sorted(
                WHEELS,
                key=len,
                reverse=True,
            ):
                name, version, build, tags = parse_wheel_filename(wheel)
                by_name.setdefault(name, []).append(version)
        finally:
            print(len(by_name), "projects")
    """,
}


def ddmin(lines, fails):
    """Zeller and Hildebrandt's algorithm: subsets, then complements, then finer parts."""
    count = 2
    while len(lines) > 1:
        bounds = [len(lines) * n // count for n in range(count + 1)]
        spans = list(pairwise(bounds))
        if subset := next(filter(fails, (lines[a:b] for a, b in spans)), None):
            lines, count = subset, 2
        elif rest := next(filter(fails, (lines[:a] + lines[b:] for a, b in spans)), None):
            lines, count = rest, max(count - 1, 2)
        elif count < len(lines):
            count = min(2 * count, len(lines))
        else:
            break
        count = min(count, len(lines))
    return lines


def size(script):
    return count_lines(formatted(script))


def by_lines(search, script):
    """Its result's size, the runs up to it, those of them that parse, and all runs."""
    answers, best = {}, (0, 0)

    def fails(lines):
        nonlocal best
        text = "".join(lines)
        if text not in answers:
            answers[text] = bool(parse(text)) and search.holds(Program(text))
            if answers[text]:
                best = len(answers), sum(parse(each) is not None for each in answers)
        return answers[text]

    result = ddmin(script.splitlines(keepends=True), fails)
    return size("".join(result)), *best, len(answers)


def by_reducer(search, target):
    """Its result's size, the runs up to one of `target` lines, and all runs, with the trace's."""
    holds, sizes = search.holds, []

    def counted(program):
        answer = holds(program)
        sizes.append(size(program.script) if answer else None)
        return answer

    search.holds = counted
    search.run()
    runs = next((n for n, lines in enumerate(sizes, 2) if lines and lines <= target), None)
    return size(search.best.script), runs, len(sizes) + 1


class Guarded(Subject):
    """As if another build told a bug from a misuse. Without one, the reducer may do little."""

    is_fragile = False


def evidence_of(lab, script):
    run = inferred_trace(lab.run(lab.environment(SPEC), Program(script), Limits()), script)
    seen = next(seen for seen in run.trace if seen.raised)
    symptom = Symptom("error", seen.index, seen.source, failure_of(run))
    baseline = Baseline((symptom,), tuple(statement_sources(script)))
    reproduction = Reproduction(SPEC, Program(script), baseline)
    return Evidence("reproduced", version=SPEC.version, reproduction=reproduction)


def main():
    lab, ratios = Lab(), []
    request = Request(read_report(Thread("o/r", 1, "It fails", "", "ann")), "It fails")
    print(f"{'':18}{'ddmin':^28}{'reducer':^21}")
    print(f"{'script':12}{'lines':>6}" + "  lines   runs  parse    all  lines   runs    all")
    for name, text in SCRIPTS.items():
        script = dedent(text).lstrip()
        evidence = evidence_of(lab, script)
        with Runner(lab, replace(request, budget_seconds=3600)) as runner:
            tester = Tester(runner, None, Reader())
            subject = Guarded(**vars(study(tester, evidence, evidence.reproduction)))
            theirs = by_lines(Search(subject), script)
            ours = by_reducer(Search(subject), theirs[0])
        figures = "".join(f"{figure!s:>7}" for figure in (*theirs, *ours))
        print(f"{name:12}{count_lines(script):6}{figures}", flush=True)
        ratios.append([(ours[1] or float("inf")) / runs for runs in theirs[1:3]])
    plain, parsing = zip(*ratios, strict=True)
    print(f"share of ddmin's runs: median {statistics.median(plain):.0%}, worst {max(plain):.0%}")
    print(f"of those that parse: median {statistics.median(parsing):.0%}, worst {max(parsing):.0%}")


if __name__ == "__main__":
    main()
