"""Runs the migrations in the transaction that pipecrawl.store.database has begun."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], transactional_ddl=True)
context.run_migrations()
