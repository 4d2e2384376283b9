"""The web's standards: URLs, robots.txt, sitemaps, cookies, addresses and media types."""
