"""The other crawlers, each set up as an expert in it would for the same work."""
