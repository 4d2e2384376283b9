"""Chromium, driven through Playwright. Only a crawl with --render imports this package."""
