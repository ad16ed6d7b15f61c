"""Clones for workers on other machines, and runs on pull requests."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "packs",
        sa.Column("repo", sa.Text, primary_key=True),
        sa.Column("serial", sa.Integer, primary_key=True),
        sa.Column("part", sa.Integer, primary_key=True),
        sa.Column("state", sa.Text),
        sa.Column("data", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "verifications",
        sa.Column("repo", sa.Text, primary_key=True),
        sa.Column("number", sa.BigInteger, primary_key=True),
        sa.Column("pull", sa.BigInteger, primary_key=True),
        sa.Column("ticket", sa.Text, nullable=False),
        sa.Column("head", sa.Text, nullable=False),
        sa.Column("base", sa.Text),
        sa.Column("from_fork", sa.Boolean, nullable=False),
        sa.Column("author", sa.Text),
        sa.Column("result", sa.Text),
    )
