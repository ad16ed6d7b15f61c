"""What the default branch does, and which commit broke or fixed it."""

from collections.abc import Sequence

from bot.config import Outcome
from bot.repro.evidence import Evidence
from bot.repro.findings import Change, Commit, CommitRun, Range
from bot.triage.comment.changes import MOST_SHOWN
from bot.triage.comment.markdown import listed, plain, span
from bot.triage.comment.results import outcome

_WHAT = {"fix": "The fix", "break": "The change that broke it", "change": "The change"}


def commits(evidence: Evidence | None) -> str | None:
    """The paragraphs on commits. Titles are code spans, so they mention and close nothing."""
    if evidence is None:
        return None
    sentences = [_on_main(evidence), *_named(evidence), *map(_on_pull, evidence.pull_requests)]
    paragraphs = [
        " ".join(filter(None, sentences)),
        *(_range(each, evidence) for each in evidence.ranges),
    ]
    return "\n\n".join(filter(None, paragraphs)) or None


def commit_outcomes(evidence: Evidence | None) -> tuple[Outcome, ...]:
    if evidence and evidence.on_main == "present":
        return ("reproduced", "regression") if evidence.broke_by else ("reproduced",)
    return ("fixed",) if evidence and evidence.standing == "fixed_on_main" else ()


def short(commit: str) -> str:
    """A commit's hash, abbreviated. GitHub links it."""
    return commit[:10]


def _branch(main: CommitRun) -> str:
    return plain(main.name or "the default branch", 60)


def _on_main(evidence: Evidence) -> str | None:
    main, newest = evidence.main, evidence.on_newest
    if main is None or evidence.on_main == "unknown" or evidence.doubt:
        return None
    where = f"{_branch(main)} ({short(main.commit)})"
    if evidence.standing == "fixed_on_main":
        return f"**Fixed on {_branch(main)}, not yet released**: it passes at {short(main.commit)}."
    if main.status == "present" and newest == "fixed":
        again = " again" * (evidence.verdict == "reproduced")
        return f"**It happens{again} on {where}**, which is not yet released."
    if main.status == "present":
        return f"It {'also ' * (newest == 'present')}happens on {where}."
    if main.status == "fixed":
        return f"It does not happen on {where}{' either' * (newest == 'fixed')}."
    return f"On {where}, {outcome(main)}." if evidence.status else None


def _named(evidence: Evidence) -> list[str]:
    sentences = []
    if evidence.fixed_by:
        verb = "It was added by" if evidence.api_added else "The fix is"
        sentences.append(f"{verb} {_commit(evidence.fixed_by)}.")
    else:
        sentences += _changed_by(evidence.changes[:MOST_SHOWN])
    if broke_by := evidence.broke_by:
        run, verb = evidence.run_on(broke_by.commit), "It began with"
        if run and run.status == "changed":
            how = "result" if run.code == "other_result" else "error"
            verb = f"It first fails, with another {how}, at"
        sentences.append(f"{verb} {_commit(broke_by)}.")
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
    return f"On {run.name} ({short(run.commit)}), as asked, {outcome(run)}."


def _range(found: Range, evidence: Evidence) -> str:
    ends = [short(e) if found.ends == "commits" else e for e in (found.after, found.until)]
    between = f"between {'the nightlies ' * (found.ends == 'nightlies')}{listed(ends)}"
    among = f", among {found.count:,} commits" if found.count else ""
    text = f"{_WHAT[found.of]} lies {between}{among}: {found.why}."
    if not found.suspects:
        return text
    lines = [f"{text} These touch the code that it reaches:", ""]
    for commit in found.suspects:
        run = evidence.run_on(commit.commit)
        lines.append(f"- {_commit(commit)}: {plain(run.reason) if run else '**not run**'}")
    return "\n".join(lines)
