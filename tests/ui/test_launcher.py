REWORDED = """
from pipecrawl.api import progress
progress.printable = lambda line: line.replace("Warning", "Caution")
"""


def test_watch_shows_only_the_warnings_however_they_are_worded(visitor, work, site, tmp_path_factory, monkeypatch):
    hook = tmp_path_factory.mktemp("hook")
    (hook / "sitecustomize.py").write_text(REWORDED)
    monkeypatch.setenv("PYTHONPATH", str(hook))
    visitor.post("/", seeds=f"{site.page('/')}\nhttp://127.0.0.2:9/", limits="127.0.0.1 1")
    visitor.wait_for_the_crawl()
    [line] = visitor.get("/watch").select_one("#output .warn pre").text.strip().splitlines()
    assert line.startswith("Caution: The seed http://127.0.0.2:9/ will not be fetched")
    assert line in (work.path / ".pipecrawl-console.log").read_text()
