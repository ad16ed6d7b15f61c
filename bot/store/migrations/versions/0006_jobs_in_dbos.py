"""DBOS keeps the jobs, and a repeated run keeps the evidence that it is to replace.

Jobs in the old table are set aside, for `open_database` to hand over.
"""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("reproductions", sa.Column("earlier", sa.Text))
    if op.get_bind().exec_driver_sql("SELECT 1 FROM jobs LIMIT 1").first():
        op.rename_table("jobs", "released_jobs")
    else:
        op.drop_table("jobs")
