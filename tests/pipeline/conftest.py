import os

import pytest

import pipecrawl


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def crawl(work):
    """Starts a crawl through the Python API, without page limits unless they are given."""
    unlimited = {"max_pages": None, "max_per_host": None}
    return lambda *urls, **options: pipecrawl.start(*urls, dir=work.path, **unlimited | options)


@pytest.fixture
def resume(work):
    return lambda **options: pipecrawl.resume(work.path, **options)
