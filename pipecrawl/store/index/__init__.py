"""index.db: what has been derived from the crawls, so that no body is read twice. Deleting it loses nothing."""
