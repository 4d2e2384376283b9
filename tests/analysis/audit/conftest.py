import pytest

import pipecrawl
from tests.support.scripted import ScriptedWeb, short


@pytest.fixture
def web(tmp_path):
    return ScriptedWeb(tmp_path)


@pytest.fixture
def audit(web):
    """Crawls these routes, and gives the findings as (check, url, source)."""

    def run(routes, *seeds, **options):
        web.routes |= routes
        web.start(*seeds, **{"same_host": True, "retries": 0} | options)
        rows = pipecrawl.open(web.folder).audit()
        return {(row["check"], short(row["url"]), row["source"] and short(row["source"])) for row in rows}

    return run
