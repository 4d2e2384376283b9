"""The curl transport on a cluster's workers."""

import pytest

from pipecrawl import InputError
from pipecrawl.options.settings import Settings
from pipecrawl.pipeline.cluster.threads import WorkerThreads
from pipecrawl.pipeline.cluster.wire import worker_setup
from tests.support.server import eventually
from tests.support.workdir import NO_LIMITS

pytest.importorskip("pycurl")


def test_the_workers_crawl_with_curl(pair, work, site):
    said = work.run("start", site.hub(5), *NO_LIMITS, "--transport", "curl", "--cluster", pair.address).stderr
    assert "Warning" not in said and len(work.pages) == 6 and set(site.counts.values()) == {1}
    assert eventually(lambda: not site.connections)


def test_a_worker_without_the_extra_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr("pipecrawl.options.transports.find_spec", lambda name: None)
    with pytest.raises(InputError, match="needs pycurl"):
        WorkerThreads(worker_setup(Settings(transport="curl")), str(tmp_path), lambda: None)


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_a_worker_whose_transport_has_died_gives_up_its_lease(tmp_path, monkeypatch):
    monkeypatch.setattr("pipecrawl.net.via_curl.client.Client._turn", lambda self: 1 / 0)
    threads = WorkerThreads(worker_setup(Settings(transport="curl")), str(tmp_path), lambda: None)
    eventually(lambda: not list(tmp_path.iterdir()))
    assert threads.lease.ended
