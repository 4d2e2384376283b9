"""Fetching and parsing on a Dask cluster. A local crawl imports none of it.

On the coordinator: `preflight` and `probe`, then `bridge`, with its `roster`, `placement` and one `link` a worker.
On each worker: `actor`, with its `crew`, `lease` and `outbox`. `wire` is what passes between them.
"""
