"""The `/triage minimise` that is still owed a reply."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("replies", sa.Column("minimise_for", sa.BigInteger))
