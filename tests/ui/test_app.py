import mimetypes
import re
from pathlib import Path

from tests.support.sketch import HOME
from tests.ui.visitor import texts

VIEWS = ["/watch", "/resume", "/tree", "/urls", "/url", "/broken", "/diff", "/sql", "/search", "/audit", "/map"]


def test_an_empty_folder_gets_advice_and_stays_empty(visitor, work):
    assert {texts(visitor.get(view), "h2")[0] for view in VIEWS} == {"No crawl in this folder yet"}
    visitor.post("/stop", 200)
    assert not list(work.path.iterdir())


def test_a_foreign_database_is_explained(visitor, work):
    (work.path / "crawl.db").write_text("Not a database. " * 100)
    assert all("not a pipecrawl database" in visitor.get(view, 409).text for view in ["/", *VIEWS])


def test_addresses_that_make_no_sense(visitor, sketch):
    sketch.crawl({"/": []})
    statuses = {"/watch?crawl=2": 404, "/tree?page=-1": 400, f"/urls?after={'9' * 30}": 400, "/urls?state=x": 400}
    statuses |= {"/url": 404, f"/url?url={HOME}/unseen": 404, "/diff?old=1": 400, "/urls?q=%00%ff": 200}
    statuses |= {f"{view}?page={'9' * 15}&q=a": 200 for view in ("/watch", "/tree", "/broken", "/diff", "/search")}
    statuses |= {"/audit?check=x": 400, "/map?format=csv": 400, "/?again=2": 409, "/diff?drop=%5B": 400}
    statuses |= {"/map?folder=%00%ff&first=z&last=a": 200, "/search?q=%00%22%ff": 200, "/diff?url=%00": 200}
    for address, status in statuses.items():
        assert visitor.get(address, status).select("h1"), address


def test_the_manual_lists_exactly_the_routes(visitor):
    manual = (Path(__file__).parents[2] / "docs" / "console.md").read_text("utf-8")
    routes = {rule.rule for rule in visitor.client.application.url_map.iter_rules() if rule.endpoint != "static"}
    assert set(re.findall(r"^\| `(/\w*)` \|", manual, re.MULTILINE)) == routes


def test_static_files_keep_their_types_whatever_the_system_says(visitor, monkeypatch):
    monkeypatch.setattr(mimetypes, "guess_type", lambda *_, **__: ("text/plain", None))
    expected = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
    for file in Path(visitor.client.application.static_folder).iterdir():
        with visitor.client.get(f"/static/{file.name}") as response:
            assert (response.status_code, response.mimetype) == (200, expected[file.suffix])
    assert visitor.client.get("/static/absent.js").mimetype == "text/html"
