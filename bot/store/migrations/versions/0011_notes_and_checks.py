"""What the bot has said of an issue beside its one comment, so that it can be taken down."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("replies", sa.Column("noted", sa.Boolean))
    op.add_column("replies", sa.Column("checked", sa.Text))
