"""The JSON form of a triage. Scripts depend on it: add fields, and never change one."""

from dataclasses import asdict
from typing import Any

from bot.masking import masked
from bot.repro.evidence import Diagnosis, Evidence, Fix, Minimised, Review
from bot.repro.findings import Change
from bot.triage.values import Triage
from classifiers.reading.findings import Failure

Json = dict[str, Any]


def triage_to_json(triage: Triage) -> Json:
    triage = masked(triage)
    assessment, evidence = triage.assessment, triage.evidence
    return {
        "repo": assessment.repo,
        "number": assessment.number,
        "kind": assessment.kind,
        "labels": [asdict(label) for label in triage.labels],
        "related": [asdict(link) for link in assessment.links(held=triage.held)],
        "owner": asdict(assessment.ownership) if assessment.ownership else None,
        "error": _error(assessment.report.error),
        "versions": assessment.report.versions,
        "missing": list(assessment.missing),
        "asked": list(triage.asked),
        "repro": _repro(evidence) if evidence else None,
        "known_error": _known_error(triage),
        "fixes": [_fix(fix) for fix in evidence.fixes] if evidence else [],
        "comment": triage.comment,
        "held": triage.held,
        "problems": [asdict(problem) for problem in assessment.problems],
    }


def _error(error: Failure | None) -> Json | None:
    if error is None:
        return None
    return {"type": error.type, "message": error.message, "signature": error.signature}


def _repro(evidence: Evidence) -> Json:
    main, drawn = evidence.main, evidence.pictures
    made, found = evidence.minimised or Minimised(), evidence.diagnosis or Diagnosis()
    return {
        "verdict": evidence.verdict,
        "reason": evidence.reason,
        "error": _error(evidence.error),
        "script": evidence.script,
        "minimal": made.example.script if made.example else None,
        "test": made.test.source if made.test else None,
        "no_minimal": made.no_example or None,
        "no_test": made.no_test or None,
        "status": evidence.status,
        "latest": evidence.latest,
        "latest_version": evidence.latest_version,
        "fixed_in": evidence.fixed_in,
        "broke_in": evidence.broke_in,
        "main": {"verdict": main.verdict, "commit": main.commit} if main else None,
        "broke_by": asdict(evidence.broke_by) if evidence.broke_by else None,
        "fixed_by": asdict(evidence.fixed_by) if evidence.fixed_by else None,
        "ranges": [asdict(found) for found in evidence.ranges],
        "commit_notes": list(evidence.commit_notes),
        "changes": [_change(change) for change in evidence.changes],
        "picture_changed": {"version": drawn.changed_in} if drawn and drawn.differ else None,
        "gave": [{"statement": source, "result": result} for source, result in evidence.gave],
        "code_by": evidence.code_by,
        "model": evidence.model_note,
        "suspects": [
            {"file": each.file, "function": each.function, "line": each.line, "why": each.why}
            for each in found.suspects
        ],
        "conditions": [{"change": each.change, "result": each.result} for each in found.conditions],
        "deliberate": asdict(found.deliberate) if found.deliberate else None,
        "diagnosis_seconds": found.seconds if evidence.diagnosis else None,
        "version": evidence.version,
        "obstacle": evidence.obstacle,
        "flaky": evidence.flaky is not None,
        "repairs": list(evidence.repairs),
        "runs": [
            {"purpose": r.purpose, "version": r.version, "python": r.python, "verdict": r.verdict}
            for r in evidence.runs
        ],
    }


def _change(change: Change) -> Json:
    return {
        "statement": change.statement,
        "before": change.before,
        "after": change.after,
        "version": change.version,
        "commit": asdict(change.commit) if change.commit else None,
    }


def _known_error(triage: Triage) -> Json | None:
    known = triage.assessment.known_error
    if known is None:
        return None
    run = triage.evidence.example if triage.evidence else None
    example = {"verdict": run.verdict, "version": run.version} if run else None
    return {"id": known.id, "title": known.title, "example": example}


def _fix(fix: Fix) -> Json:
    return {
        "source": fix.suggestion.source,
        "verified": fix.verified,
        "tested_on": fix.tested_on,
        "diff": fix.diff,
        "nature": fix.nature,
        "passed_on": list(fix.passed_on),
        "failure": fix.failure,
        "gave": fix.gave or None,
        "review": review_to_json(fix.review) if fix.review else None,
    }


def review_to_json(review: Review) -> Json:
    tests = review.tests
    return {
        "state": review.state,
        "reason": review.reason,
        "reproduced_on": review.reproduced_on,
        "before": review.before,
        "after": review.after,
        "partial": list(review.partial),
        "tests": tests
        and {
            "run": tests.run,
            "broken": list(tests.broken),
            "proving": list(tests.proving),
            "failing": list(tests.failing),
        },
        "no_tests": review.no_tests or None,
    }
