"""Repositories, their issues, triages, corrections and the audit record."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "repositories",
        sa.Column("repo", sa.Text, primary_key=True),
        sa.Column("revision", sa.BigInteger, nullable=False, server_default="0"),
        sa.Column("github_id", sa.BigInteger),
        sa.Column("installation_id", sa.BigInteger),
        sa.Column("private", sa.Boolean),
        sa.Column("labels", sa.Text),
        sa.Column("forms", sa.Text),
        sa.Column("config_text", sa.Text),
        sa.Column("config_error", sa.Text),
        sa.Column("rule_files", sa.Text),
    )
    op.create_table(
        "issues",
        sa.Column("repo", sa.Text, primary_key=True),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("number", sa.BigInteger),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("author", sa.Text, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("labels", sa.Text, nullable=False),
        sa.Column("created_at", sa.Text),
    )
    op.create_index("ix_issues_repo_number_state", "issues", ["repo", "number", "state"])
    op.create_index("ix_issues_repo_revision", "issues", ["repo", "revision"])
    op.create_table(
        "issue_documents",
        sa.Column("repo", sa.Text, primary_key=True),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("document", sa.Text, nullable=False),
    )
    op.create_table(
        "deleted_issues",
        sa.Column("repo", sa.Text, primary_key=True),
        sa.Column("number", sa.BigInteger, primary_key=True),
        sa.Column("revision", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "triages",
        sa.Column("repo", sa.Text, primary_key=True),
        sa.Column("number", sa.BigInteger, primary_key=True),
        sa.Column("next_action", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("finding", sa.Text, nullable=False),
        sa.Column("verdict", sa.Text),
        sa.Column("obstacle", sa.Text),
        sa.Column("version", sa.Text),
        sa.Column("error", sa.Text),
        sa.Column("signature", sa.Text),
        sa.Column("labels", sa.Text, nullable=False),
        sa.Column("triaged_at", sa.Text, nullable=False),
        sa.Column("dismissed", sa.Boolean, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "triage_documents",
        sa.Column("repo", sa.Text, primary_key=True),
        sa.Column("number", sa.BigInteger, primary_key=True),
        sa.Column("document", sa.Text, nullable=False),
    )
    op.create_table(
        "label_corrections",
        sa.Column("repo", sa.Text, primary_key=True),
        sa.Column("number", sa.BigInteger, primary_key=True),
        sa.Column("label", sa.Text, primary_key=True),
        sa.Column("accepted", sa.Boolean, nullable=False),
        sa.Column("actor", sa.Text, nullable=False),
        sa.Column("at", sa.Text, nullable=False),
    )
    op.create_table(
        "duplicate_corrections",
        sa.Column("repo", sa.Text, primary_key=True),
        sa.Column("number", sa.BigInteger, primary_key=True),
        sa.Column("other_repo", sa.Text, primary_key=True),
        sa.Column("other_number", sa.BigInteger, primary_key=True),
        sa.Column("accepted", sa.Boolean, nullable=False),
        sa.Column("actor", sa.Text, nullable=False),
        sa.Column("at", sa.Text, nullable=False),
    )
    op.create_table(
        "bot_labels",
        sa.Column("repo", sa.Text, primary_key=True),
        sa.Column("number", sa.BigInteger, primary_key=True),
        sa.Column("label", sa.Text, primary_key=True),
    )
    op.create_table(
        "audit",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("repo", sa.Text, nullable=False),
        sa.Column("number", sa.BigInteger),
        sa.Column("actor", sa.Text, nullable=False),
        sa.Column("action", sa.Text, nullable=False),
        sa.Column("detail", sa.Text, nullable=False),
        sa.Column("at", sa.Text, nullable=False),
    )
    op.create_index("ix_audit_repo_number", "audit", ["repo", "number"])
