from pipecrawl.api import auditing
from tests.support.sketch import HOME, Doc, To
from tests.ui.visitor import every_page, paths, texts


def linking(*targets):
    return Doc(targets, "".join(f'<a href="{each}">link</a>' for each in targets).encode())


def test_a_finding_lists_all_its_pages_and_leads_only_to_urls_that_have_a_view(visitor, sketch):
    pages = {f"/{n:03}": linking("/was") for n in range(120)}
    sketch.crawl({"/": Doc(tuple(pages), b'<a href="htp://typo">x</a>'), "/was": To("/gone"), **pages})
    more = visitor.get("/audit", check="dead-link").find("a", string="117 more pages")
    assert every_page(visitor, more["href"], "td div .url") == list(pages)
    assert paths(visitor.get("/audit", check="malformed-link"), "span.url") == ["htp://typo"]
    for path in ("/000", "/was", "/gone"):
        assert "Dead links" in texts(visitor.get("/url", url=HOME + path, show="findings"), "#more td a")
    assert "Dead links" not in visitor.get("/url", url=f"{HOME}/", show="findings").text


def test_the_saved_options_apply_as_they_do_to_the_command(visitor, sketch):
    sketch.crawl({"/": linking("/gone")})
    assert "dead-link" in texts(visitor.get("/audit"), "#checks code")
    (sketch.path / "pipecrawl.toml").write_text('[audit]\nskip = "dead-link"\noutput = "report.html"')
    page = visitor.get("/audit")
    assert "dead-link" not in texts(page, "#checks code") and "pipecrawl.toml: skip" in page.text
    assert not (sketch.path / "report.html").exists()


def test_a_baseline_that_is_saved_again_applies_at_once(visitor, sketch):
    sketch.crawl({"/": linking("/gone")})
    known = sketch.path / "known.txt"
    auditing.run(sketch.path, 1, {"save_baseline": known, "skip": ["dead-link"]}, print)
    (sketch.path / "pipecrawl.toml").write_text('[audit]\nbaseline = "known.txt"')
    assert texts(visitor.get("/audit"), "#checks code") == ["dead-link"]
    assert "with an error" in visitor.get("/map", colour="findings").text
    auditing.run(sketch.path, 1, {"save_baseline": known}, print)
    assert not visitor.get("/audit").select("#checks")
    assert "with an error" not in visitor.get("/map", colour="findings").text
