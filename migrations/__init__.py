"""Alembic migrations of crawl.db, installed as pipecrawl.migrations."""
