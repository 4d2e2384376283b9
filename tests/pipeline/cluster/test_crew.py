"""A worker's side, without Dask."""

import pickle
import ssl
import threading

import pytest
import trustme

from pipecrawl.core.addresses import EVERY_ZONE
from pipecrawl.core.exchange import Fault, Request
from pipecrawl.core.settings import Settings
from pipecrawl.core.states import Task
from pipecrawl.pipeline import parser
from pipecrawl.pipeline.cluster import crew as crew_module
from pipecrawl.pipeline.cluster.crew import Crew
from pipecrawl.pipeline.cluster.lease import stamp
from pipecrawl.pipeline.cluster.outbox import MOST_BYTES
from pipecrawl.pipeline.cluster.wire import Piece, Stamp, briefing
from pipecrawl.pipeline.messages import Job, Result
from tests.support.server import eventually, reply


@pytest.fixture
def hire(tmp_path):
    crews = []

    def make(*urls, **options):
        crew = Crew(briefing(Settings(proxy="none", **options)), str(tmp_path), lambda: None)
        crews.append(crew)
        crew.lease.renew(Stamp(*(now + 3600 for now in stamp())))
        for number, url in enumerate(urls):
            crew.add(Job(number, number, Request(url, Task.PAGE, (), EVERY_ZONE), "", None, False))
        return crew

    yield make
    for crew in crews:
        crew.lease.end()


def reports(crew, results):
    """What the outbox gives until so many jobs have ended."""
    taken = []
    eventually(lambda: taken.append(crew.outbox.take()) or len(results_in(taken)) == results)
    return taken


def results_in(taken):
    return {event.job_id: event for events in taken for event in events if isinstance(event, Result)}


def test_a_large_body_leaves_in_pieces_before_its_result(hire, site):
    body = bytes(range(256)) * 10_000
    site.routes["/big"] = reply(body, type="image/png")
    crew = hire(site / "big")
    taken = reports(crew, 1)
    *pieces, last = [event for events in taken for event in events]
    assert isinstance(last, Result)
    assert b"".join(piece.data for piece in pieces) == body
    assert max(sum(len(each.data) for each in events if isinstance(each, Piece)) for events in taken) == MOST_BYTES
    assert not crew.outbox.file(0).exists()


def test_a_lease_that_ends_during_the_handshake_stops_the_request(hire, new_site, gate):
    context, greeted = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), threading.Event()
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    context.sni_callback = lambda *_: greeted.set() or (gate.wait() and None)
    site = new_site(tls=context)
    crew = hire(site.page("/"), insecure=True)
    assert greeted.wait(30)
    crew.lease.end()
    gate.set()
    assert results_in(reports(crew, 1))[0].reply.fault is Fault.EXCUSED
    assert not site.hits


def test_a_page_that_hangs_the_parser_fails_alone(hire, site, gate, monkeypatch):
    real = parser.parse
    monkeypatch.setattr(parser, "parse", lambda job, *rest: (job.id > 0 or gate.wait()) and real(job, *rest))
    monkeypatch.setattr(crew_module, "hang_ticks", lambda settings: 1)
    results = results_in(reports(hire(site.page("/hang"), site.page("/fine", title="Fine"), threads=1), 2))
    assert results[0].reply.fault is Fault.FINAL
    assert results[1].found.title == "Fine"


def test_a_crew_that_nobody_calls_ends_by_itself(hire, tmp_path, monkeypatch):
    monkeypatch.setattr(crew_module, "ORPHAN_TICKS", 1)
    crew = hire()
    eventually(lambda: not list(tmp_path.iterdir()))
    assert crew.lease.ended


def test_the_briefing_holds_certificates_but_no_secrets_or_paths(tmp_path):
    (tmp_path / "secret.pem").write_text("certificates")
    paths = {name: str(tmp_path / "secret.pem") for name in ("ca_file", "cookies", "seeds", "limits")}
    sent = briefing(Settings(header=("X-Token: secret",), timeout=7, **paths))
    assert (sent.authorities, sent.settings.timeout) == (b"certificates", 7)
    assert b"secret" not in pickle.dumps(sent)
