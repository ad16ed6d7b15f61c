"""Whether an issue has an action that is pending or has failed is no longer copied to its row."""

from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.drop_index("ix_listings_inbox", "listings")
    op.drop_column("listings", "unfinished")
    columns = "repo held next_action state dismissed number kind verdict posted"
    op.create_index("ix_listings_inbox", "listings", columns.split())
