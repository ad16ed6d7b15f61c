"""Times reading a report and matching the rules, beside rendering the same text as Markdown.

usage: reading.py FILE...

Up to 5,000 of the files' issues, evenly spaced, and the 50 longest are read. Then text built to
make regular expressions backtrack is read at two lengths, to show that time is linear.
"""

import statistics
import sys
import time

from markdown_it import MarkdownIt

from bot.cli.issue_files import read_threads
from bot.triage.rulebook import load_rulebook
from classifiers.reading.report import read_report
from classifiers.thread import Thread

SAMPLE, LONGEST = 5000, 50
SLOWEST_SECONDS = 1
SHORT, GROWTH = 16_000, 4
AWKWARD = (
    *(" ", "a", "(", "[", "<", '"', "`", "/", "\n", "1.", "1.1 ", "a.", "- a (\n", "### a\n"),
    *('File "', 'File "a.py", line 1, in f ', "ValueError: ", "ValueError: in user code:\n"),
    *("Traceback (most recent call last): ", "python 3.8 ", "a==1.1\n", "gpu ", "Aborted\n"),
)
RULES = load_rulebook({})


def read(thread):
    report = read_report(thread)
    return report.error, RULES.match(thread, report)


def timed(work, argument):
    start = time.process_time()
    result = work(argument)
    return time.process_time() - start, result


def growth(piece):
    """How much longer it takes to read GROWTH times as much, over a floor that hides the noise."""
    short, long = (
        timed(read, Thread("a/b", 1, "", "ValueError: " + piece * (length // len(piece))))[0]
        for length in (SHORT, SHORT * GROWTH)
    )
    return long / max(short, 0.01)


def verdict(holds):
    return "ok" if holds else "MISS"


def main(paths):
    everything = [t for path in paths for t in read_threads(path, None, lambda _: None)]
    sample = everything[:: -(-len(everything) // SAMPLE)]
    longest = sorted(everything, key=lambda thread: len(thread.body))[-LONGEST:]
    times, results = zip(*(timed(read, thread) for thread in sample), strict=True)
    render = MarkdownIt().render
    baseline = statistics.median(timed(render, thread.body)[0] for thread in sample)
    slowest = max(*times, *(timed(read, thread)[0] for thread in longest))
    worst = max(map(growth, AWKWARD))
    known = [match for error, match in results if error]
    print(f"{len(sample):,} of {len(everything):,} issues, in CPU time")
    median, quick, linear = statistics.median(times), slowest < SLOWEST_SECONDS, worst < 2 * GROWTH
    print(f"median: {median * 1000:.1f} ms, beside {baseline * 1000:.1f} ms to render Markdown")
    print(f"slowest: {slowest:.2f} s, target {SLOWEST_SECONDS} s: {verdict(quick)}")
    print(f"{GROWTH}x the text: {worst:.1f}x the time, target {2 * GROWTH}x: {verdict(linear)}")
    print(f"{len(known):,} show an error, and a rule explains {sum(map(bool, known)):,} of those")


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
