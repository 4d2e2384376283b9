"""The default transport: requests, with one thread for each request in flight."""
