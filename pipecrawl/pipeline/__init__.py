"""The processes of a running crawl, and the messages between them."""
