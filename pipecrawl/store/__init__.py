"""The working folder: crawl.db, the cache and the lock."""

FILE_NAME = "crawl.db"
