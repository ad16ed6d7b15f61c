"""Digests of text that left a thread, and whether an asked-for result is still to be posted."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.create_table(
        "removals",
        sa.Column("repo", sa.Text, primary_key=True),
        sa.Column("number", sa.BigInteger, primary_key=True),
        sa.Column("digests", sa.Text, nullable=False),
        sa.Column("triaged", sa.Boolean, nullable=False),
    )
    op.add_column("replies", sa.Column("owed", sa.Boolean))
