"""The optional transport: libcurl, with one thread for all requests."""
