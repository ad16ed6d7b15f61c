"""Causes found by runs, maintainers' groups of errors, owners, and what was offered on GitHub."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    keys = ("place", "broke_in", "fixed_in", "broke_by", "fixed_by", "patch")
    op.create_table(
        "causes",
        sa.Column("repo", sa.Text, primary_key=True),
        sa.Column("number", sa.BigInteger, primary_key=True),
        sa.Column("source", sa.Text, primary_key=True),
        *(sa.Column(key, sa.Text) for key in keys),
        sa.Column("document", sa.Text, nullable=False),
    )
    op.create_table(
        "error_moves",
        sa.Column("repo", sa.Text, primary_key=True),
        sa.Column("subject", sa.Text, primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("target", "actor", "at")),
    )
    op.create_table(
        "offers",
        sa.Column("repo", sa.Text, primary_key=True),
        sa.Column("number", sa.BigInteger, primary_key=True),
        sa.Column("kind", sa.Text, primary_key=True),
        sa.Column("value", sa.Text, primary_key=True),
    )
    op.add_column("listings", sa.Column("owners", sa.Text))
    op.create_index("ix_listings_owners", "listings", ["repo", "owners", "held"])
    op.add_column("repositories", sa.Column("codeowners", sa.Text))
