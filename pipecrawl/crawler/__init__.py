"""The crawl's logic: the engine, and one handler for each kind of request."""
