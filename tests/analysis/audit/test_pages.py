"""What single pages lack, and what several share."""

from dataclasses import replace

from pipecrawl.model.checks import LARGE_BYTES, SLOW_SECONDS
from tests.support.scripted import Answer
from tests.support.sites import essay, file, sound, to


def site(**pages):
    return {"/": sound("home", to(*pages)), **{f"/{name}": page for name, page in pages.items()}}


def on(check, *paths):
    return {(check, path, None) for path in paths}


def test_only_a_real_page_needs_a_title_and_a_description(audit):
    stub = Answer('<meta http-equiv="refresh" content="3; url=/">')
    routes = site(bare=Answer(essay("bare")), stub=stub, pdf=file("application/pdf"), blank=sound("b", title=" "))
    routes |= {
        "/": sound("home", to("bare", "stub", "pdf", "blank") + '<iframe src="/f"></iframe>'),
        "/f": Answer("<p>"),
    }
    assert audit(routes) == on("missing-title", "/bare", "/blank") | on("missing-description", "/bare")


def test_a_shared_title_or_description(audit):
    routes = site(a=sound("a", title="Bread"), b=sound("b", title="Bread"), c=sound("c", title="Bread rolls"))
    routes["/c"] = replace(routes["/c"], body=routes["/c"].body.replace("All about c", "All about a"))
    assert audit(routes) == on("duplicate-title", "/a", "/b") | on("duplicate-description", "/a", "/c")


def test_a_copy_that_says_so_and_a_version_for_another_region_are_no_duplicates(audit):
    both = '<link rel="alternate" hreflang="en-GB" href="/gb"><link rel="alternate" hreflang="en-US" href="/us">'
    gb, us = (Answer(f'<html lang="{code}">' + sound("tea", head=both).body) for code in ("en-GB", "en-US"))
    assert audit(site(a=sound("a"), b=sound("a", head='<link rel="canonical" href="/a">'), gb=gb, us=us)) == set()


def test_duplicate_content_goes_by_the_main_content(audit):
    def framed(name, main, menu):
        head = f'<title>{name}</title><meta name="description" content="{name}">'
        return Answer(f"{head}<nav>{menu}</nav><main><h1>{name}</h1>{main}</main><footer>{essay('law', 300)}</footer>")

    routes = site(
        a=framed("a", essay("rye"), essay("one", 100)),
        b=framed("b", essay("rye"), essay("two", 100)),
        c=framed("c", essay("rye") + "<p>And one more thing.", essay("one", 100)),
        d=framed("d", "<p>Soon.", ""),
        e=framed("e", "<p>Soon.", ""),
    )
    assert audit(routes) == on("duplicate-content", "/a", "/b")


def test_slow_and_large_pages(audit):
    slow, large = sound("slow", seconds=SLOW_SECONDS + 0.1), sound("large", f"<!--{'x' * LARGE_BYTES}-->")
    fine = sound("fine", f"<!--{'x' * (LARGE_BYTES - 2000)}-->", seconds=SLOW_SECONDS - 0.1)
    download = replace(file("application/zip", "x" * (LARGE_BYTES + 1)), seconds=9)
    assert audit(site(slow=slow, large=large, fine=fine, zip=download)) == on("slow-page", "/slow") | on(
        "large-page", "/large"
    )
