"""Judges a post against a written-out trace, with no sandbox."""

from dataclasses import replace
from pathlib import Path

from bot.repro.environments.spec import Environment
from bot.repro.profiles import Profiles
from bot.repro.runs import Observation, Program, Raised, RaisedFrame, Run, Watch
from bot.repro.verdicts.answer import answer
from bot.repro.verdicts.claim import Baseline, Claim
from bot.repro.verdicts.judge import judge
from bot.repro.verdicts.values import Reader
from classifiers.reading.code.syntax import statement_sources
from classifiers.reading.quotes import read_quotes
from classifiers.reading.report import read_report
from classifiers.thread import Thread

ENVIRONMENT = Environment("shop", "1.0", "3.11", {"shop": "1.0"}, Path())


def fence(text, language=""):
    return f"\n```{language}\n{text}\n```\n"


def error(kind, message, function="pay"):
    frames = [RaisedFrame("script", "repro.py", 2, "<module>")]
    frames += [RaisedFrame("library", "shop/cart.py", 9, function)] if function else []
    return Raised(kind, message, tuple(frames))


def claim_for(body, title="It is off"):
    report = read_report(Thread("o/shop", 1, title, body), "shop")
    reader = Reader.of(Profiles().all("shop"), "shop", "")
    quotes = tuple(read_quotes(title, [body]))
    return Claim(report, f"{title}\n{body}", report.snippet, quotes, reader)


def run_of(claim, *results):
    """Each result belongs to one of the last statements: its output, value or exception."""
    sources = statement_sources(claim.workspace.code)
    trace = [Observation(n, source, n + 1, True, True) for n, source in enumerate(sources)]
    for place, result in enumerate(results, len(trace) - len(results)):
        if isinstance(result, Raised):
            trace[place] = replace(trace[place], raised=result)
        elif isinstance(result, dict):
            trace[place] = replace(trace[place], **result)
        elif sources[place].startswith("print("):
            trace[place] = replace(trace[place], stdout=f"{result}\n")
        else:
            trace[place] = replace(trace[place], values=(result, result))
    raised = next((seen.raised for seen in trace if seen.raised), None)
    return Run("raised" if raised else "passed", 1, raised=raised, trace=tuple(trace))


def code_of(claim, *results, again=None):
    second = run_of(claim, *again).trace if again else ()
    return judge(run_of(claim, *results), claim, ENVIRONMENT, second).why.code


def later(claim, before, after):
    """The reason for the verdict on a run that follows one that reproduced."""
    first = judge(run_of(claim, *before), claim, ENVIRONMENT)
    assert first.verdict == "reproduced", first
    sources = tuple(statement_sources(claim.workspace.code))
    baseline = Baseline(first.symptoms, sources, claim.workspace.transcript)
    program = Program(claim.workspace.code, watch=Watch())
    found = answer(run_of(claim, *after), program, baseline, claim.reader, ENVIRONMENT.installed)
    return found.why.code
