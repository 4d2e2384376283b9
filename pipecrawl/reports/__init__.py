"""Read-only answers from the database and the cache."""
