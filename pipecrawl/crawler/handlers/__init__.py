"""One handler for each kind of request. It decides what a result means for the crawl."""
