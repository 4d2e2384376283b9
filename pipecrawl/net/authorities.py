"""Which certificate authorities are trusted."""

import os

from pipecrawl.errors import PipecrawlError
from pipecrawl.options.settings import Settings

VARIABLES = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE")
UNKNOWN_ISSUER = (2, 18, 19, 20, 21)
"""OpenSSL's codes for a chain that ends in no trusted authority, self-signed certificates among them."""


def named(settings: Settings) -> str | None:
    """The file or folder that the user has named, if any."""
    return settings.ca_file or next(filter(None, map(os.environ.get, VARIABLES)), None)


def path(settings: Settings) -> str:
    import certifi  # It is slow to import, and a crawl without TLS never needs it.

    return named(settings) or certifi.where()


def unreadable(path: str, cause: str | None) -> PipecrawlError:
    return PipecrawlError(f"Cannot read certificates from {path}: {cause}.")
