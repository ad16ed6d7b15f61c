"""Jobs and workers, and what the App keeps about each issue and repository."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "jobs",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("queue", sa.Text, nullable=False),
        sa.Column("repository", sa.Text),
        sa.Column("issue", sa.BigInteger),
        sa.Column("arguments", sa.Text, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("attempt", sa.Text, nullable=False),
        sa.Column("priority", sa.Integer, nullable=False),
        sa.Column("failures", sa.Integer, nullable=False),
        sa.Column("not_before", sa.Double, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("delivery", sa.Text),
        sa.Column("progress", sa.Text),
        sa.Column("error", sa.Text),
        sa.Column("key", sa.Text),
        sa.Column("once", sa.Text),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_jobs_once", "jobs", ["once"], unique=True)
    op.create_index(
        "ix_jobs_state_queue_priority_not_before",
        "jobs",
        ["state", "queue", "priority", "not_before"],
    )
    op.create_table(
        "workers",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("host", sa.Text, nullable=False),
        sa.Column("machine", sa.Text, nullable=False),
        sa.Column("pid", sa.Integer, nullable=False),
        sa.Column("queues", sa.Text, nullable=False),
        sa.Column("seen_at", sa.Double, nullable=False),
        sa.Column("sandbox", sa.Text),
        sa.Column("tally", sa.Text),
    )
    op.create_table(
        "rate_limits",
        sa.Column("installation", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("remaining", sa.Integer),
        sa.Column("limit", sa.Integer),
        sa.Column("resets_at", sa.Double),
        sa.Column("paused_until", sa.Double),
    )
    op.create_table(
        "spending",
        sa.Column("budget", sa.Text, primary_key=True),
        sa.Column("purchase", sa.Text, primary_key=True),
        sa.Column("at", sa.Double, nullable=False),
    )
    op.create_table(
        "replies",
        sa.Column("repo", sa.Text, primary_key=True),
        sa.Column("number", sa.BigInteger, primary_key=True),
        sa.Column("comment_id", sa.BigInteger),
        sa.Column("comment", sa.Text),
        sa.Column("first_posted_at", sa.Double),
        sa.Column("posting_since", sa.Double),
        sa.Column("labels", sa.Text),
        sa.Column("cleared", sa.Boolean),
        sa.Column("followed", sa.Boolean),
        sa.Column("muted", sa.Boolean),
        sa.Column("asked_by", sa.Text),
        sa.Column("commands", sa.Text),
        sa.Column("also_on", sa.Text),
        sa.Column("bisect", sa.Boolean),
        sa.Column("approved", sa.Text),
        sa.Column("released", sa.Boolean),
        sa.Column("linked_code", sa.Text),
    )
    op.create_table(
        "reproductions",
        sa.Column("repo", sa.Text, primary_key=True),
        sa.Column("number", sa.BigInteger, primary_key=True),
        sa.Column("ticket", sa.Text, nullable=False),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("request", sa.Text, nullable=False),
        sa.Column("requested_at", sa.Double, nullable=False),
        sa.Column("author", sa.Text),
        sa.Column("evidence", sa.Text),
        sa.Column("overdue", sa.Boolean, nullable=False),
        sa.Column("commit", sa.Text),
    )
    op.create_index("ix_reproductions_ticket", "reproductions", ["ticket"])
    op.create_table(
        "checkouts",
        sa.Column("repo", sa.Text, primary_key=True),
        sa.Column("commit", sa.Text),
        sa.Column("problem", sa.Text),
        sa.Column("archive", sa.LargeBinary),
    )
    op.create_table(
        "bookmarks",
        sa.Column("repo", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("place", sa.Text),
    )
