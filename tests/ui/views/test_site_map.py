import time

from pipecrawl.store import visits
from pipecrawl.ui import background, questions
from pipecrawl.ui.backend import Console
from pipecrawl.ui.questions import Findings
from tests.support.server import eventually


def test_the_map_by_findings_arrives_though_each_request_gets_a_newer_audit(visitor, sketch, monkeypatch):
    sketch.crawl({"/": ["/gone"]})
    real, audits = visits.by_address, []
    # Every audit is kept, so that none gets the `id` of an earlier one.
    monkeypatch.setattr(questions, "Findings", lambda *parts: audits.append(Findings(*parts)) or audits[-1])
    monkeypatch.setattr(visits, "by_address", lambda *asked: time.sleep(2 * questions._ANSWER_SECONDS) or real(*asked))
    monkeypatch.setattr(Console, "revision", lambda _: background.CHANGING)
    monkeypatch.setattr(background, "_REST", 0)
    eventually(lambda: "with an error" in visitor.client.get("/map?colour=findings").text)
