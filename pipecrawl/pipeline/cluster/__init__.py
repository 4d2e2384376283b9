"""Fetching and parsing on a Dask cluster. A local crawl imports none of it.

On the coordinator, `preflight` and `probe` check the cluster. Then `bridge` takes the fetchers' place: `membership`
follows the list of workers, `placement` picks one for each job, and `remote` talks to it.
On each worker, `actor` runs the `threads`, with their `lease` and `outbox`. `wire` holds the messages between the two.
"""
