"""What the default branch does, and which commit broke or fixed it."""

from collections.abc import Sequence

from bot.config import Outcome
from bot.repro.commits.findings import Commit, CommitRun, Range
from bot.repro.evidence import Change, Evidence
from bot.triage.comment.changes import MOST_SHOWN
from bot.triage.comment.markdown import folded, listed, plain, span
from bot.triage.wording import outcome

_WHAT = {"fix": "The fix", "break": "The change that broke it", "change": "The change"}


def commits(evidence: Evidence | None) -> str | None:
    """The paragraphs on commits. Titles are code spans, so they mention and close nothing."""
    if evidence is None:
        return None
    sentences = [_on_main(evidence), *_named(evidence), *map(_on_pull, evidence.pull_requests)]
    paragraphs = [" ".join(filter(None, sentences)), *map(_range, evidence.ranges)]
    return "\n\n".join(filter(None, paragraphs)) or None


def commit_outcomes(evidence: Evidence | None) -> tuple[Outcome, ...]:
    if evidence is None or evidence.main is None or evidence.main.behind:
        return ()
    if evidence.main.verdict == "reproduced":
        return ("reproduced", "regression") if evidence.broke_by else ("reproduced",)
    is_fixed = evidence.latest == "reproduced" and evidence.main.verdict == "not_reproduced"
    return ("fixed",) if is_fixed else ()


def commits_run(evidence: Evidence | None) -> str | None:
    """The folded part: which commits were run, and why any were not."""
    if evidence is None:
        return None
    results = {run.commit: run.reason for run in evidence.commit_runs if run.purpose != "repeat"}
    lines = [f"- {short(commit or '')}: {plain(reason)}" for commit, reason in results.items()]
    main = evidence.main
    if main and main.verdict == "not_runnable":
        lines.append(f"- I could not tell on {_branch(main)}: {plain(main.reason)}.")
    if main and main.behind:
        lines.append(f"- The checkout, at {short(main.commit)}, is older than the newest release.")
    lines += [f"- {plain(note)}" for note in evidence.commit_notes]
    return folded("Commits", "\n".join(lines[-60:])) if lines else None


def short(commit: str) -> str:
    """A commit's hash, abbreviated. GitHub links it."""
    return commit[:10]


def _branch(main: CommitRun) -> str:
    return plain(main.name or "the default branch", 60)


def _on_main(evidence: Evidence) -> str | None:
    main = evidence.main
    if main is None or main.behind:
        return None
    where = f"{_branch(main)} ({short(main.commit)})"
    if main.verdict == "reproduced" and evidence.latest == "not_reproduced":
        again = " again" * (evidence.verdict == "reproduced")
        return f"**It happens{again} on {where}**, which is not yet released."
    if main.verdict == "reproduced":
        return f"It {'also ' * (evidence.latest == 'reproduced')}happens on {where}."
    if main.verdict == "different_error" and evidence.latest == "reproduced":
        return f"On {where}, {plain(main.reason)}."
    if main.verdict != "not_reproduced":
        return None
    if evidence.latest != "reproduced":
        return f"It does not happen on {where}{' either' * (evidence.latest == 'not_reproduced')}."
    if main.code == "other_result":
        return f"**It no longer gives that result on {where}**, which is not yet released."
    return f"**Fixed on {_branch(main)}, not yet released**: it passes at {short(main.commit)}."


def _named(evidence: Evidence) -> list[str]:
    sentences = []
    main_code = evidence.main.code if evidence.main else ""
    code = evidence.latest_code if evidence.fixed_in else main_code
    if evidence.fixed_by:
        verb = "The result changed with" if code == "other_result" else "The fix is"
        verb = "It was added by" if evidence.api_added else verb
        sentences.append(f"{verb} {_commit(evidence.fixed_by)}.")
    else:
        sentences += _changed_by(evidence.changes[:MOST_SHOWN])
    if evidence.broke_by:
        sentences.append(f"It began with {_commit(evidence.broke_by)}.")
    return sentences


def _changed_by(changes: Sequence[Change]) -> list[str]:
    commits = {change.commit for change in changes}
    if len(commits) == 1 and (commit := commits.pop()):
        return [f"The result{'s' * (len(changes) > 1)} changed with {_commit(commit)}."]
    return [
        f"The result of {span(change.statement, 60)} changed with {_commit(change.commit)}."
        for change in changes
        if change.commit
    ]


def _commit(commit: Commit) -> str:
    title = span(commit.title, 100)
    if commit.pull_request:
        return f"#{commit.pull_request} ({title}, {short(commit.commit)})"
    return f"{short(commit.commit)} ({title})"


def _on_pull(run: CommitRun) -> str:
    said = outcome(run.verdict, run.code) or f"I could not tell: {plain(run.reason)}"
    return f"On {run.name} ({short(run.commit)}), as asked, {said}."


def _range(found: Range) -> str:
    ends = [short(e) if found.ends == "commits" else e for e in (found.after, found.until)]
    between = f"between {'the nightlies ' * (found.ends == 'nightlies')}{listed(ends)}"
    among = f", among {found.count:,} commits" if found.count else ""
    text = f"{_WHAT[found.of]} lies {between}{among}: {found.why}."
    if not found.suspects:
        return text
    lines = (f"- {_commit(commit)}" for commit in found.suspects)
    return "\n".join([f"{text} These touch the code that it reaches (**not run**):", "", *lines])
