import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.server import Site
from tests.support.workdir import Workdir

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def new_site():
    """Makes sites, each on a host of its own unless one is named."""
    sites = []

    def make(host=None, **options):
        sites.append(Site(host or f"127.0.0.{len(sites) + 1}", **options))
        return sites[-1]

    yield make
    for each in sites:
        each.down()


@pytest.fixture
def site(new_site):
    return new_site()


@pytest.fixture
def work(tmp_path):
    workdir = Workdir(tmp_path)
    yield workdir
    workdir.clean_up()


@pytest.fixture(scope="session")
def conformance():
    """Other people's test data, which is not ours to ship."""
    folder = os.environ.get("PIPECRAWL_CONFORMANCE")
    if not folder:
        pytest.skip("no conformance data: name its folder in PIPECRAWL_CONFORMANCE")
    assert Path(folder).is_dir(), f"PIPECRAWL_CONFORMANCE names no folder: {folder}"
    return Path(folder)
