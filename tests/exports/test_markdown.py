import errno
import io
import json
import os

import pytest

from pipecrawl import InputError, PipecrawlError
from pipecrawl.api import answers, exporting
from pipecrawl.exports import names
from pipecrawl.store import cache
from tests.support.sketch import HOME, Doc, Sketch, To


class Site:
    def __init__(self, path):
        self.sketch, self.root, self.warnings = Sketch(path), path / "out" / "site.example", []

    def crawl(self, pages):
        """A text stands for a page that holds it. The home page links to all."""
        docs = {
            path: Doc(body=f"<p>{each}".encode()) if isinstance(each, str) else each for path, each in pages.items()
        }
        self.sketch.crawl({"/": list(pages), **docs})

    def export(self, **options):
        options = exporting.Options("markdown", **options)
        done = exporting.export(self.sketch.path, options, self.root.parent, self.warnings.append)
        self.warnings += done.warnings
        return done.files

    @property
    def files(self):
        """The last word of each."""
        found = (file for file in self.root.rglob("*") if file.is_file())
        return {file.relative_to(self.root).as_posix(): file.read_text("utf-8").split()[-1] for file in found}


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


def test_a_file_has_front_matter_whatever_the_title(site):
    title = 'a: "b"\n--- \\ \x85é'
    site.sketch.crawl({"/": Doc(body=b"<h1>Rye\x1b</h1>", title=title)})
    site.export()
    opening, url, line, *rest = (site.root / "index.md").read_text("utf-8").split("\n")
    assert (opening, url, json.loads(line.removeprefix("title: "))) == ("---", f'url: "{HOME}/"', title)
    assert rest[:2] == ["---", ""] and rest[2].startswith("# Rye") and (line + rest[2]).isprintable()


def test_the_folder_follows_the_site_over_skipped_and_forgotten_crawls(site):
    site.crawl({"/a/gone": "gone", "/moved": "moved", "/down": "down", "/rye": "old", "/pdf": "html", "/same": "same"})
    assert site.export() == {"written": 7, "unchanged": 0, "removed": 0}
    later = {"/down": 503, "/rye": "new", "/pdf": Doc(content_type="application/pdf"), "/same": "same"}
    site.crawl({"/a/gone": 404, "/moved": To("/rye"), **later})
    site.crawl(later), site.crawl(later)
    answers.forget_crawls(site.sketch.path, keep=1)
    assert site.export() == {"written": 1, "unchanged": 2, "removed": 3}
    assert site.files == {"index.md": "text", "down.md": "down", "rye.md": "new", "same.md": "same"}
    assert not (site.root / "a").exists()


def test_git_s_line_ends_stay_and_a_killed_export_s_draft_goes(site):
    site.crawl({})
    site.export()
    (file := site.root / "index.md").write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    (site.root / ".pipecrawl-0123abcd.part").write_text("half")
    assert site.export()["unchanged"] == 1 and site.files == {"index.md": "text"}


def test_with_changed_the_other_files_stay(site):
    site.crawl({"/a": "a", "/b": "b", "/c": "c"})
    site.export()
    site.crawl({"/a": "a", "/b": "new", "/c": 410})
    assert site.export(changed=True) == {"written": 1, "unchanged": 0, "removed": 1}
    assert site.files == {"index.md": "text", "a.md": "a", "b.md": "new"}


def test_urls_that_would_share_a_file_get_their_own_and_keep_it(site):
    paths = ["/A", "/a", "/a/", "/a.md/b", "/index", "/q?x", "/q_x", "/%C3%A9", "/e%CC%81", "/" + "x" * 300]
    site.crawl({path: str(number) for number, path in enumerate(paths)})
    site.export()
    before = site.files
    assert len(set(map(names.folded, before))) == 11 and before["A.md"] == "0"
    site.crawl({path: str(number) if number else 404 for number, path in enumerate(paths)})
    site.export(), site.export()
    assert site.files == {name: text for name, text in before.items() if name != "A.md"}


def test_a_page_that_has_moved_hands_over_its_name(site):
    site.crawl({"/Rye": "old"})
    site.export()
    site.crawl({"/Rye": To("/rye"), "/rye": "new"})
    site.export()
    assert site.files == {"index.md": "text", "rye.md": "new"}


def test_other_files_are_never_touched(site):
    site.crawl({"/a": "a", "/b/c": "c"})
    site.root.mkdir(parents=True)
    (site.root / "a.md").write_text("mine"), (site.root / "b").write_text("mine")
    site.export()
    [ours] = site.root.glob("a-*.md")
    (site.root / "copy.md").write_bytes(ours.read_bytes())
    assert "b/c has no place" in site.warnings[0] and "site.example/a.md is not a file of an export" in site.warnings[1]
    site.crawl({"/a": 404, "/b/c": 404})
    site.export()
    assert site.files == {"index.md": "text", "a.md": "mine", "b": "mine", "copy.md": "a"}


@pytest.mark.skipif(os.name == "nt", reason="makes symbolic links")
def test_no_symbolic_link_leads_out(site, tmp_path):
    site.crawl({"/a/b": "b", "/c": "c"})
    site.root.mkdir(parents=True), (outside := tmp_path / "outside").mkdir()
    (site.root / "a").symlink_to(outside), (site.root / "c.md").symlink_to(outside / "c.md")
    site.export()
    assert list(outside.iterdir()) == [] and "a/b has no place" in site.warnings[0]


def test_a_host_named_cache_stays_out_of_the_cache(site, tmp_path):
    site.crawl({"http://cache/": "text"})
    exporting.export(tmp_path, exporting.Options("markdown"), tmp_path, site.warnings.append)
    assert list(tmp_path.rglob("*.md")) == [tmp_path / "site.example" / "index.md"] and len(site.warnings) == 1


def test_a_failure_leaves_the_last_export(site, monkeypatch):
    def full_disk(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    site.crawl({"/a": "old", "/b": "b"})
    site.export()
    before = site.files
    site.crawl({"/a": "new", "/b": 404})
    with pytest.raises(PipecrawlError, match="matches nothing"):
        site.export(selection=exporting.Selection([".typo"]))
    monkeypatch.setattr(cache, "replace", full_disk)
    with pytest.raises(PipecrawlError, match=r"Cannot write .*No space left"):
        site.export()
    assert site.files == before


@pytest.mark.parametrize("target", [None, "crawl.db", "cache/x", "file"])
def test_it_needs_a_folder(site, tmp_path, target):
    site.crawl({})
    (tmp_path / "file").touch()
    with pytest.raises(InputError):
        exporting.export(tmp_path, exporting.Options("markdown"), tmp_path / target if target else io.BytesIO(), print)
