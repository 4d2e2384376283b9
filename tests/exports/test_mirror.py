import json
import re
from urllib.parse import unquote

import pytest

from pipecrawl.api import exporting
from pipecrawl.exports import mirror, names
from tests.support.apps import CDN, data
from tests.support.scripted import HOME, Answer, ScriptedWeb, moved
from tests.support.sites import PNG, file, image, sheet, sound, styled, to


@pytest.fixture
def web(tmp_path):
    return ScriptedWeb(tmp_path / "crawl")


@pytest.fixture
def copy(web, tmp_path):
    """Crawls these routes and exports them. Gives the folder of the site's host."""

    def run(routes, **options):
        web.routes = routes
        web.start(**{"assets": True, "same_host": True} | options)
        run.left_out = []
        run.done = exporting.export(web.folder, exporting.Options("mirror"), tmp_path / "copy", run.left_out.append)
        return tmp_path / "copy" / "site.example"

    return run


def references(page):
    return re.findall(r'(?:href|src|srcset|action)="([^"]*)"', page.read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    ("path", "essence", "name"),
    [
        ("/", "text/html", "index.html"),
        ("/os.html", "text/html", "os.html"),
        ("/v1.2", "text/html", "v1.2.html"),
        ("/a.php?b=1", "text/html", "a.php_b=1.html"),
        ("/s.css?v=2", "text/css", "s.css_v=2.css"),
        ("/a.js", "application/javascript", "a.js"),
        ("/img.php?id=3", "image/png", "img.php_id=3.png"),
        ("/logo", "image/svg+xml", "logo.svg"),
        ("/f.woff2?v", "application/octet-stream", "f.woff2_v.woff2"),
        ("/three.js/LICENSE", "application/octet-stream", "three.js/LICENSE"),
        ("/source.html", "text/plain", "source.html.txt"),
        ("/x?.html", "", "x_.html.txt"),
        ("/%2E%2E%2Fcon", "text/html", "_._con.html"),
    ],
)
def test_names(path, essence, name):
    assert names.mirrored(HOME + path, essence)[0] == f"site.example/{name}"
    assert all(names.is_mirrored(HOME + path, each) for each in names.mirrored(HOME + path, essence))


def test_links_to_what_is_stored_are_relative_and_the_others_absolute(copy):
    links = to("/old#salt", "index.html", "#here", "/gone", "//far.example/", "mailto:a@b", "/caf%C3%A9 %23?a&amp;b")
    body = links + f'<img srcset="/1.png 1x, {CDN}/a,b.png 2x"><form action="/search"></form>'
    routes = {"/": sound("home", to("/d/")), "/d/": sound("d", body), "/old": moved("/"), "/1.png": PNG}
    site = copy(routes | {"cdn.example": PNG, "/caf%C3%A9%20%23?a&b": sound("café")})
    assert references(site / "d" / "index.html") == [
        *("../index.html#salt", "index.html", "#here", f"{HOME}/gone", "http://far.example/", "mailto:a@b"),
        *("../caf%C3%A9%20%23_a%26b.html", "../1.png 1x, ../../cdn.example/a%2Cb.png 2x", f"{HOME}/search"),
    ]
    assert (site / "café #_a&b.html").exists() and copy.done.home == "site.example/index.html"


def test_what_would_fail_on_disk_is_taken_out(copy):
    head = '<base href="/d/"><meta http-equiv="Content-Security-Policy" content="default-src \'self\'">'
    head += '<link rel="stylesheet" href="s.css" integrity="sha1-x" crossorigin><meta charset="latin1">'
    head += '<style>p{a:url(/1.png)}</style><meta http-equiv="refresh" content="99;url=/">'
    routes = {"/": sound("café", '<p style="a:url(/1.png)"><svg><use href="#i"/></svg>', head), "/1.png": PNG}
    site = copy(routes | {"/d/s.css": sheet('p{a:url(/1.png);b:url(gone.png);content:"é"}')})
    page = (site / "index.html").read_text(encoding="utf-8")
    assert not re.search("<base|Security|integrity|crossorigin|latin1", page) and "café" in page
    assert references(site / "index.html") == ["d/s.css", "#i"] and page.count("1.png") == 2 and "/1.png" not in page
    assert "99; url=index.html" in page
    expected = f'\ufeffp{{a:url("../1.png");b:url("{HOME}/d/gone.png");content:"é"}}'
    assert (site / "d" / "s.css").read_text(encoding="utf-8") == expected


def test_an_old_doctype_a_refresh_header_and_files_of_the_wrong_type_or_encoding(copy):
    doctype = '<!DOCTYPE html PUBLIC "-//W3C//DTD HTML 4.01 Transitional//EN" "http://www.w3.org/TR/html4/loose.dtd">'
    body = styled("/s.css") + '<script src="/js.php"></script><script src="/a.js" charset="latin1"></script>'
    routes = {"/": Answer(doctype + body, headers={"Refresh": "9; url=/"}), "/js.php": Answer("a < b"), "/1.png": PNG}
    routes |= {"/s.css": file("text/plain", "p{a:url(/1.png)}"), "/a.js": file("text/javascript; charset=latin1", "é")}
    site = copy(routes)
    page = (site / "index.html").read_text()
    assert page.startswith(doctype) and "9; url=index.html" in page and "latin1" not in page
    files = [(site / each).read_text(encoding="utf-8") for each in references(site / "index.html")]
    assert files == ['p{a:url("1.png")}', "a < b", "Ã©"]


def test_a_file_gives_way_to_a_folder_that_a_later_crawl_needs(copy):
    routes = {"/": sound("home", to("/feed")), "/feed": file("", "news")}
    copy(routes)
    site = copy(routes | {"/": sound("home", to("/feed", "/feed/a")), "/feed/a": sound("a")})
    assert all((site / each).is_file() for each in references(site / "index.html")) and not copy.left_out


def test_urls_that_would_share_a_name_each_get_their_own(copy):
    paths = ["/a", "/a.html", "/A", "/f", "/f/x", "/a.html/y"]
    site = copy({"/": sound("home", to(*paths)), **{each: sound(each) for each in paths}, "/f": file("", "/f")})
    targets = [site / unquote(each) for each in references(site / "index.html")]
    assert len({names.folded(str(each)) for each in targets}) == len(paths)
    assert all(path in target.read_text() for path, target in zip(paths, targets, strict=True))


def test_a_second_export_updates_its_own_files_and_no_other(copy, tmp_path):
    (tmp_path / "copy" / "site.example").mkdir(parents=True)
    (mine := tmp_path / "copy" / "site.example" / "a.html").write_text("mine")
    routes = {"/": sound("home", to("/a", "/b", "/d/c")), "/a": sound("a"), "/b": sound("b"), "/d/c": sound("c")}
    site = copy(routes)
    assert mine.read_text() == "mine" and "a.html is not a file of an export" in copy.done.warnings[0]
    copy(routes | {"/b": sound("new"), "/d/c": 404})
    assert copy.done.files == {"written": 2, "unchanged": 1, "removed": 1} and not (site / "d").exists()


def test_neither_a_changed_list_nor_a_symbolic_link_leads_out(copy, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "x.html").write_text("mine")
    site = copy({"/": sound("home")})
    (site.parent / mirror.LIST).write_text(json.dumps({f"{HOME}/": "../outside/x.html"}))
    try:
        (site / "d").symlink_to(outside, target_is_directory=True)
    except OSError:
        pytest.skip("this system allows no symbolic link")
    copy({"/": sound("home", to("/d/y")), "/d/y": sound("y")})
    assert [each.read_text() for each in outside.iterdir()] == ["mine"] and "no place" in copy.left_out[0]


def test_a_link_to_a_copy_that_is_lost_stays_absolute(copy, web, tmp_path):
    site = copy({"/": sound("home", image("/1.png")), "/1.png": PNG})
    next((web.folder / "resources").iterdir()).write_text("changed")
    done = exporting.export(web.folder, exporting.Options("mirror"), site.parent, lambda cause: None)
    assert references(site / "index.html") == [f"{HOME}/1.png"] and done.left_out == 1


def test_without_assets_it_names_the_option(copy):
    site = copy({"/": sound("home", head=styled("/s.css"))}, assets=False)
    assert references(site / "index.html") == [f"{HOME}/s.css"] and "resume --assets" in copy.done.warnings[0]


def test_a_rendered_page_is_copied_as_it_was_drawn_and_without_its_scripts(copy):
    routes = {"/": Answer('<div id="app"></div><script src="/app.js"></script>'), "/app.js": data("#/guide")}
    site = copy(routes, render="always")
    assert references(site / "index.html") == ["guide.html"] and "Some words" in (site / "guide.html").read_text()
