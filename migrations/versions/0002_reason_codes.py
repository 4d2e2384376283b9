"""A reason code beside each cause that was stored only in words."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("visit", sa.Column("reason", sa.Text, nullable=False, server_default="waiting"))
    op.add_column("robots_file", sa.Column("reason", sa.Text))
    op.add_column("robots_file", sa.Column("records", sa.Text))
    op.add_column("crawl_host", sa.Column("outage", sa.Integer, nullable=False, server_default="0"))
