"""Evidence has a symptom, and a result that only changed is no longer called a fix.

A comment that said otherwise is dropped, and its document marked `recompose`, so that reading it
composes the comment anew. What is on GitHub stays until the issue's next triage edits it.
"""

import hashlib
import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from alembic import op

from bot.store.migrations.four_answers import Json
from bot.store.migrations.four_answers.claims import withdraw
from bot.store.migrations.four_answers.fields import complete
from bot.store.migrations.four_answers.summaries import inbox_line, sweep_line

revision = "0014"
down_revision = "0013"

log = logging.getLogger("bot.store.migrations")

Key = dict[str, Any]
Issue = tuple[str, int]

_SOURCES = ("triage", "sweep")
_LINK_WORDS = {
    "Fixed by the same commit": "Changed by the same commit",
    "Broke with the same commit": "Changed by the same commit",
    "One patch to the library makes this pass, and also": "One patch changes this, and also",
}


def upgrade() -> None:
    corrected: set[Issue] = set()
    # Oldest first, since an issue links only to earlier ones.
    tables = ("triage_documents", "sweep_documents", "reproductions")
    issues = " UNION ".join(f"SELECT repo, number FROM {table}" for table in tables)
    for repo, number in _run(f"{issues} ORDER BY number").all():
        issue = {"repo": repo, "number": number}
        with _alone(f"{repo}#{number}"):
            _upgrade_run(issue)
        for source in _SOURCES:
            with _alone(f"{repo}#{number}"):
                _upgrade_result(issue, source, corrected)
    unposted = "kind IN ('post', 'release', 'approve') AND state IN ('pending', 'failed')"
    for action, repo, number in _run(
        f"SELECT id, repo, number FROM actions WHERE {unposted}"
    ).all():
        with _alone(f"{repo}#{number}"):
            _keep_approval(action, {"repo": repo, "number": number})
    for (trial,) in _run("SELECT id FROM trials").all():
        with _alone("a pasted issue"):
            if document := _load("trials", {"id": trial}, "triage"):
                _upgrade_document(document, corrected)
                _update("trials", {"id": trial}, triage=_text(document))


@contextmanager
def _alone(what: str) -> Iterator[None]:
    """A damaged document does not keep the database from opening."""
    try:
        yield
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        log.warning("a record of %s is damaged, so triage it again: %r", what, error)


def _upgrade_result(issue: Key, source: str, corrected: set[Issue]) -> None:
    """The issue's triage or its sweep, and all that was derived from it."""
    document = _load(f"{source}_documents", issue)
    if not document:
        return
    triage = document["triage"]
    old_mark, seen = _run_mark(triage), set(_findings(triage))
    evidence = triage["evidence"]
    if _upgrade_document(document, corrected):
        corrected.add((issue["repo"], issue["number"]))
        _restate_cause(issue | {"source": source}, evidence)
        _extend_release(issue, set(_findings(triage)) - seen)
    _update(f"{source}_documents", issue, document=_text(document))
    is_stale = "recompose" in document
    is_reproduced = evidence and evidence["verdict"] == "reproduced"
    if is_reproduced and (is_stale or evidence["latest_code"] == "reworded"):
        (_restate_triage if source == "triage" else _restate_sweep)(issue, triage)
    if source == "triage" and old_mark:
        _update("sweep_results", issue | {"run_mark": old_mark}, run_mark=_run_mark(triage))
    if source == "triage" and is_stale:  # so that a pending `post` job of 0.1.0 finds it changed
        _update("triages", issue, triaged_at=f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}")


def _upgrade_document(document: Json, corrected: set[Issue]) -> bool:
    """Upgrades a triage in place. True if its own evidence made an untrue claim."""
    triage = document["triage"]
    assessment, evidence = triage["assessment"], triage["evidence"]
    # Version 0.1.0 asked for all that was missing.
    triage.setdefault("asked", assessment["missing"] if triage["comment"] else [])
    is_untrue = _upgrade_evidence(evidence, assessment["request"] or assessment)
    relinked = [
        _reword(link)
        for link in assessment["related"]
        if is_untrue or (link["repo"], link["number"]) in corrected
    ]
    if is_untrue or any(relinked):
        document["recompose"] = {"requested": triage["comment"] is not None}
        labels = [label for label in triage["labels"] if _is_earned(label, evidence)]
        triage |= {"comment": None, "withheld": None, "labels": labels}
    return is_untrue


def _upgrade_evidence(evidence: Json | None, request: Json) -> bool:
    if not evidence or "symptom" in evidence:
        return False
    complete(evidence, request)
    return withdraw(evidence)


def _reword(link: Json) -> bool:
    """Corrects a link that took a change for a fix or a break. False if it did not."""
    for old, new in _LINK_WORDS.items():
        if link["why"].startswith(old):
            relation = "related" if link["relation"] == "duplicate" else link["relation"]
            link |= {"why": link["why"].replace(old, new), "relation": relation}
            return True
    return False


def _is_earned(label: Json, evidence: Json | None) -> bool:
    if not evidence or not label["why"].startswith("passes on "):
        return True
    if ", fails on " in label["why"]:
        return bool(evidence["broke_in"])
    return bool(evidence["latest_code"] != "other_result")


def _upgrade_run(issue: Key) -> None:
    """The issue's reproduction, and the runs of it on pull requests."""
    request, expects = _load("reproductions", issue, "request") or {}, False
    if request and "budget_seconds" not in request:  # 0.1.0's, whose digest was of fewer fields
        snippet = request["report"]["snippet"]
        for reading in (snippet, *snippet["alternatives"]) if snippet else ():
            reading["states_expected"] = bool(reading.get("expected_output"))
        _update("reproductions", issue, request=_text(request), digest="")
    for column in ("earlier", "evidence"):
        if evidence := _load("reproductions", issue, column):
            _upgrade_evidence(evidence, request)
            _update("reproductions", issue, **{column: _text(evidence)})
            expects = bool((evidence["symptom"] or {}).get("expected"))
    for pull, text in _select("verifications", issue, "pull, result").all():
        result = json.loads(text or "{}")
        if (result.get("state"), result.get("code")) == ("passes", "other_result"):
            result["state"] = "fails" if expects else "unknown"
            _update("verifications", issue | {"pull": pull}, result=_text(result))


def _restate_triage(issue: Key, triage: Json) -> None:
    action, finding = inbox_line(triage)
    _update("listings", issue, next_action=action)
    _update("triages", issue, finding=_line(finding, 300))
    if not triage["held"]:  # else none is to be applied, but the lists have them as if released
        labels = [label["name"] for label in triage["labels"] if label["apply"]]
    else:
        verdicts = triage["assessment"]["config"]["labels"]["verdicts"]
        lost = {verdicts["fixed_in_newest"]} if action != "fixed" else set()
        lost |= set() if triage["evidence"]["broke_in"] else {verdicts["regression"]}
        labels = [name for name in _load("triages", issue, "labels") or () if name not in lost]
    suggested = "".join(f"\n{label.casefold()}" for label in labels) + "\n"
    _update("listings", issue, suggested=_line(suggested))
    _update("triages", issue, labels=_text(labels))


def _restate_sweep(issue: Key, triage: Json) -> None:
    if line := sweep_line(triage["evidence"]):
        outcome, cause, reason = line
        fixed_in = triage["evidence"]["fixed_in"] if outcome == "fixed" else None
        found = {"cause": cause, "reason": _line(reason, 500), "fixed_in": fixed_in}
        _update("sweep_results", issue, outcome=outcome, **found)
        _update("listings", issue, sweep_outcome=outcome, sweep_cause=cause)


def _restate_cause(key: Key, evidence: Json) -> None:
    cause = _load("causes", key)
    if cause is None:
        return
    claims = ("broke_in", "fixed_in", "broke_by", "fixed_by")
    lost: Json = {name: None for name in claims if not evidence[name]}
    unverified = {fix["summary"] or fix["diff"] for fix in evidence["fixes"] if not fix["verified"]}
    patches = [fix for fix in cause["fixes"] if fix["in_library"]]
    if patches and patches[0]["summary"] in unverified:
        lost["patch"] = None
    cause["fixes"] = [fix for fix in cause["fixes"] if fix["summary"] not in unverified]
    _update("causes", key, **lost, document=_text(cause | lost))


def _extend_release(issue: Key, findings: set[str]) -> None:
    """What the migration restates is no new finding, and must not hold a released issue again."""
    if findings and (cleared := _load("holds", issue, "cleared")) is not None:
        _update("holds", issue, cleared=_text(sorted({*cleared, *findings})))


def _findings(triage: Json) -> Iterator[str]:
    evidence = triage["evidence"] or {}
    facts = [f"change {change['statement']}" for change in evidence.get("changes", ())]
    facts += [f"fix {fix.get('summary') or fix['diff']}" for fix in evidence.get("fixes", ())]
    return (_sha256(fact)[:16] for fact in facts)


def _keep_approval(action: int, issue: Key) -> None:
    """Notes that the approved words are still true, though the next version would use others."""
    documents = [_load(f"{source}_documents", issue) for source in _SOURCES]
    if not any("recompose" in document for document in documents if document):
        content = _load("actions", {"id": action}, "content")
        content["records"] = _sha256(json.dumps(documents))
        _update("actions", {"id": action}, content=_text(content))


def _run_mark(triage: Json) -> str | None:
    return _sha256(json.dumps(triage["evidence"])) if triage["evidence"] else None


def _load(table: str, key: Key, column: str = "document") -> Any:
    return json.loads(_select(table, key, column).scalar() or "null")


def _select(table: str, key: Key, columns: str) -> Any:
    return _run(f"SELECT {columns} FROM {table} WHERE {_where(key)}", key)


def _update(table: str, key: Key, **values: object) -> None:
    changes = ", ".join(f"{name} = :new_{name}" for name in values)
    new = {f"new_{name}": value for name, value in values.items()}
    _run(f"UPDATE {table} SET {changes} WHERE {_where(key)}", key | new)


def _where(key: Key) -> str:
    return " AND ".join(f"{name} = :{name}" for name in key)


def _run(query: str, values: Key | None = None) -> Any:
    return op.get_bind().execute(sa.text(query), values)


def _text(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def _line(text: str, most: int | None = None) -> str:
    return text[:most].replace("\0", "\ufffd").encode(errors="replace").decode()


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
