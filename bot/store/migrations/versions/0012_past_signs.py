"""Digests of the causes for a hold that are no longer in the thread."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("holds", sa.Column("signs", sa.Text))
