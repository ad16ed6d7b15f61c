"""Holds, actions, the listings that pages count from, and the search index."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import make_dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

_FTS = """
CREATE VIRTUAL TABLE search_index
    USING fts5(words, content='search_texts', content_rowid='id', tokenize='ascii', columnsize=0)

CREATE TRIGGER search_added AFTER INSERT ON search_texts BEGIN
    INSERT INTO search_index(rowid, words) VALUES (new.id, new.words);
END

CREATE TRIGGER search_removed AFTER DELETE ON search_texts BEGIN
    INSERT INTO search_index(search_index, rowid, words) VALUES ('delete', old.id, old.words);
END

CREATE TRIGGER search_changed AFTER UPDATE OF words ON search_texts BEGIN
    INSERT INTO search_index(search_index, rowid, words) VALUES ('delete', old.id, old.words);
    INSERT INTO search_index(rowid, words) VALUES (new.id, new.words);
END
"""
_GIN = """
CREATE INDEX search_index ON search_texts USING gin (array_to_tsvector(string_to_array(words, ' ')))
"""

Issue = tuple[str, int]


def upgrade() -> None:
    listings, holds, actions = _create_listings(), _create_holds(), _create_actions()
    _create_search()
    for name in ("posted", "withdrawn", "requested", "timed"):
        op.add_column("replies", sa.Column(name, sa.Boolean))
    op.add_column("sweep_results", sa.Column("run_mark", sa.Text))
    op.add_column("sweeps", sa.Column("progress", sa.Text))
    op.add_column("sweeps", sa.Column("progress_at", sa.Double))

    listed = _listings(listings)
    op.bulk_insert(holds, list(_holds(listed)))
    op.bulk_insert(actions, list(_unwritten_decisions(listed)))
    op.bulk_insert(listings, list(listed.values()))
    op.execute(
        "UPDATE replies SET posted = comment_id IS NOT NULL, timed = followed AND NOT EXISTS ("
        "SELECT 1 FROM sweep_results s WHERE s.repo = replies.repo AND s.number = replies.number "
        "AND s.approved_by IS NOT NULL)"
    )
    _renew_permissions_to_run()
    op.execute("UPDATE sessions SET roles = '{}', checked_at = 0")  # they were kept by name

    for name in ("next_action", "kind", "verdict", "obstacle", "dismissed"):
        op.drop_column("triages", name)
    op.drop_column("replies", "released")
    op.drop_column("sweep_results", "held")


def _create_listings() -> sa.Table:
    texts = "state labels kind verdict obstacle suggested sweep_outcome sweep_cause rejected"
    table = op.create_table(
        "listings",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("repo", sa.Text, nullable=False),
        sa.Column("number", sa.BigInteger, nullable=False),
        sa.Column("next_action", sa.Text, nullable=False, server_default="untriaged"),
        *(
            sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false())
            for name in ("held", "dismissed", "posted", "swept", "commented")
        ),
        *(sa.Column(name, sa.Text) for name in (*texts.split(), "unfinished")),
        sa.Column("unindexed", sa.BigInteger),
    )
    op.create_index("ix_listings_issue", "listings", ["repo", "number"], unique=True)
    for name, columns in {
        "inbox": "held next_action state dismissed number kind verdict posted unfinished",
        "verdicts": "swept verdict obstacle held",
        "sweep": "state sweep_outcome sweep_cause held number",
        "unindexed": "unindexed",
    }.items():
        op.create_index(f"ix_listings_{name}", "listings", ["repo", *columns.split()])
    return table


def _create_holds() -> sa.Table:
    return op.create_table(
        "holds",
        sa.Column("repo", sa.Text, primary_key=True),
        sa.Column("number", sa.BigInteger, primary_key=True),
        sa.Column("held", sa.Boolean, nullable=False),
        sa.Column("cause", sa.Text),
        sa.Column("actor", sa.Text, nullable=False),
        sa.Column("at", sa.Double, nullable=False),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("cleared", sa.Text),
    )


def _create_actions() -> sa.Table:
    table = op.create_table(
        "actions",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("repo", sa.Text, nullable=False),
        sa.Column("number", sa.BigInteger, nullable=False),
        *(
            sa.Column(name, sa.Text, nullable=False)
            for name in ("kind", "subject", "content", "actor", "state")
        ),
        sa.Column("at", sa.Double, nullable=False),
        sa.Column("latest", sa.Boolean, nullable=False),
        sa.Column("begun", sa.Boolean, nullable=False),
        sa.Column("reason", sa.Text),
        sa.Column("detail", sa.Text),
        sqlite_autoincrement=True,
    )
    for columns in (["repo", "number"], ["repo", "id"], ["state", "repo"]):
        op.create_index(f"ix_actions_{'_'.join(columns)}", "actions", columns)
    return table


def _create_search() -> None:
    op.create_table(
        "search_texts",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("repo", sa.Text, nullable=False),
        sa.Column("number", sa.BigInteger, nullable=False),
        sa.Column("words", sa.Text, nullable=False),
    )
    op.create_index("ix_search_texts_repo_number", "search_texts", ["repo", "number"])
    for statement in (_FTS if op.get_bind().dialect.name == "sqlite" else _GIN).split("\n\n"):
        op.execute(statement)


def _listings(table: sa.Table) -> dict[Issue, dict[str, Any]]:
    blank: dict[str, Any] = {
        c.name: None if c.nullable else False for c in table.c if c.name != "id"
    }
    blank["next_action"] = "untriaged"
    listed: dict[Issue, dict[str, Any]] = {}

    def of(row: Any) -> dict[str, Any]:
        fresh = {**blank, "repo": row.repo, "number": row.number}
        return listed.setdefault((row.repo, row.number), fresh)

    for row in _rows("SELECT * FROM issues WHERE number IS NOT NULL ORDER BY repo, number"):
        labels = _label_text(json.loads(row.labels))
        of(row).update(state=row.state, labels=labels, unindexed=row.revision)
    for row in _rows("SELECT * FROM triages JOIN triage_documents USING (repo, number)"):
        held = row.next_action == "held"
        of(row).update(
            next_action="unsure" if held else row.next_action,
            held=held,
            dismissed=bool(row.dismissed),
            kind=row.kind,
            verdict=row.verdict,
            obstacle=row.obstacle,
            suggested=_label_text(json.loads(row.labels)),
            commented=bool(json.loads(row.document).get("triage", {}).get("comment")),
        )
    for row in _rows("SELECT * FROM sweep_results LEFT JOIN replies USING (repo, number)"):
        of(row).update(sweep_outcome=row.outcome, sweep_cause=row.cause)
        of(row)["swept"] = row.approved_by is not None
        of(row)["held"] |= bool(row.held and not row.released)
    for row in _rows("SELECT * FROM replies WHERE comment_id IS NOT NULL"):
        of(row)["posted"] = True
    for row in _rows("SELECT * FROM label_corrections WHERE NOT accepted"):
        of(row)["rejected"] = (of(row)["rejected"] or "") + _label_text([row.label])
    return listed


def _holds(listed: dict[Issue, dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """A release that never got as far as the stored triage had failed: that issue is held."""
    released = {(r.repo, r.number) for r in _rows("SELECT * FROM replies WHERE released")}
    for (repo, number), listing in listed.items():
        if listing["held"] or (repo, number) in released:
            cleared = None if listing["held"] else json.dumps(sorted(set(_seen(repo, number))))
            hold = {"held": listing["held"], "cause": "report", "cleared": cleared, "version": 1}
            yield {"repo": repo, "number": number, "actor": "reprobot", "at": 0, **hold}


def _seen(repo: str, number: int) -> Iterator[str]:
    """What an earlier release covers: every line of the thread, and the triage's findings."""
    facts = []
    where = "WHERE repo = :repo AND"
    for row in _rows(f"SELECT * FROM issue_documents {where} key = :n", repo=repo, n=str(number)):
        thread = json.loads(row.document)
        posts = [thread["title"], *(p.get("body") for p in [thread, *thread.get("comments", ())])]
        facts += [line.strip() for post in posts for line in (post or "").splitlines()]
    for row in _rows(f"SELECT * FROM triage_documents {where} number = :n", repo=repo, n=number):
        triage = json.loads(row.document)["triage"]
        assessment, evidence = triage["assessment"], triage["evidence"] or {}
        code = (assessment["report"]["snippet"] or {}).get("code", "")
        facts += [f"code {code}", f"rule {(assessment['known_error'] or {}).get('id')}"]
        facts += [f"run {r['version']} {r['verdict']} {code}" for r in evidence.get("runs", ())]
        facts += [f"fix {fix['diff']}" for fix in evidence.get("fixes", ())]
    return (_sha256(fact)[:16] for fact in facts)


def _unwritten_decisions(listed: dict[Issue, dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Decisions on labels that the issue does not show, as in shadow mode."""
    for row in _rows("SELECT * FROM label_corrections ORDER BY at"):
        labels = listed.get((row.repo, row.number), {}).get("labels")
        accepted = bool(row.accepted)
        if labels and (_label_text([row.label]) in labels) != accepted:
            before = {"accepted": None, "present": not accepted}
            content = {"label": row.label, "accepted": accepted, "present": accepted}
            yield {
                "repo": row.repo,
                "number": row.number,
                "actor": row.actor,
                "kind": "label",
                "state": "deferred",
                "latest": True,
                "begun": False,
                "subject": f"label {row.label.casefold()}",
                "content": json.dumps(content | {"before": before}),
                "at": datetime.fromisoformat(row.at).timestamp(),
            }


def _renew_permissions_to_run() -> None:
    """They named a snippet by its repr. The stored one gets the new digests, if it is that one."""
    update = sa.text("UPDATE replies SET approved = :approved WHERE repo = :repo AND number = :n")
    query = "SELECT * FROM replies JOIN triage_documents USING (repo, number)"
    for row in list(_rows(f"{query} WHERE approved IS NOT NULL")):
        approved = json.loads(row.approved) or []
        request = json.loads(row.document)["triage"]["assessment"]["request"]
        snippet = request and request["report"]["snippet"]
        if request and _sha256(ascii(_as_released(snippet))) in approved:
            for reading in [snippet, *snippet["alternatives"]] if snippet else [{}]:
                run = {k: reading[k] for k in ("code", "arguments", "variables") if reading.get(k)}
                approved.append(_sha256(json.dumps(run, sort_keys=True)))
            values = {"approved": json.dumps(approved), "repo": row.repo, "n": row.number}
            op.get_bind().execute(update, values)


def _as_released(stored: Any) -> Any:
    if isinstance(stored, dict):
        return make_dataclass("Snippet", stored)(*map(_as_released, stored.values()))
    return tuple(map(_as_released, stored)) if isinstance(stored, list) else stored


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _rows(query: str, **values: object) -> Iterable[Any]:
    return op.get_bind().execute(sa.text(query), values)


def _label_text(labels: Iterable[str]) -> str:
    text = "".join(f"\n{label.casefold()}" for label in labels) + "\n"
    return text.replace("\0", "\ufffd").encode(errors="replace").decode()
