"""Dashboard sessions, pasted issues and sweeps."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "sessions",
        sa.Column("secret_hash", sa.Text, primary_key=True),
        sa.Column("login", sa.Text),
        sa.Column("sealed_token", sa.Text),
        sa.Column("roles", sa.Text, nullable=False),
        sa.Column("checked_at", sa.Double, nullable=False),
        sa.Column("expires_at", sa.Double, nullable=False),
    )
    op.create_table(
        "sign_in_links",
        sa.Column("secret_hash", sa.Text, primary_key=True),
        sa.Column("expires_at", sa.Double, nullable=False),
    )
    op.create_table(
        "trials",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("repo", sa.Text, nullable=False),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("package", sa.Text),
        sa.Column("run", sa.Boolean, nullable=False),
        sa.Column("finished", sa.Boolean, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("thread", sa.Text, nullable=False),
        sa.Column("triage", sa.Text),
    )
    op.create_table(
        "sweeps",
        sa.Column("repo", sa.Text, primary_key=True),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("started_at", sa.Text, nullable=False),
        sa.Column("seconds_left", sa.Double, nullable=False),
        sa.Column("package_override", sa.Text),
        sa.Column("bisect", sa.Boolean, nullable=False),
        sa.Column("reached", sa.BigInteger),
        sa.Column("package", sa.Text),
        sa.Column("release", sa.Text),
    )
    op.create_table(
        "sweep_results",
        sa.Column("repo", sa.Text, primary_key=True),
        sa.Column("number", sa.BigInteger, primary_key=True),
        sa.Column("outcome", sa.Text, nullable=False),
        sa.Column("cause", sa.Text, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("package", sa.Text),
        sa.Column("version", sa.Text),
        sa.Column("release", sa.Text),
        sa.Column("fixed_in", sa.Text),
        sa.Column("held", sa.Boolean, nullable=False),
        sa.Column("inputs", sa.Text, nullable=False),
        sa.Column("approved_by", sa.Text),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "sweep_documents",
        sa.Column("repo", sa.Text, primary_key=True),
        sa.Column("number", sa.BigInteger, primary_key=True),
        sa.Column("document", sa.Text),
    )
