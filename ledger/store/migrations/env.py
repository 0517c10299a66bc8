"""Alembic's entry point. `ledger.store.opening.migrate` supplies the connection, inside its transaction."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], transactional_ddl=True)
context.run_migrations()
