"""The views that answer questions, each against its command."""

import csv
import io
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from tests.support.corpus import words
from tests.support.server import redirect, reply


def article(title, text, *links):
    anchors = "".join(f'<a href="{each}">more</a> ' for each in links)
    return reply(f"<title>{title}</title><main><p>{text}</p></main><nav>{anchors}</nav>", headers={"X-Oven": "stone"})


@pytest.fixture
def bakery(site, crawl):
    """Six pages link to a redirect to a 404."""
    posts = [f"/blog/{n}" for n in range(6)]
    site.routes |= {path: article(f"Post {path}", words(f"p{path[-1]}x", 40), "/old#top", "/") for path in posts}
    site.routes |= {
        path: article("Rye", f"A sourdough &lt;starter&gt; {words('rye', 60)}") for path in ("/rye", "/copy")
    }
    site.routes |= {"/": article("Home", "Welcome", *posts, "/rye", "/copy"), "/old": redirect("/gone", 301)}
    crawl(site / "")
    return [site.origin + path for path in posts]


def written(work, *command, expect=0):
    work.run(*command, expect=expect)
    return (work.path / command[-1]).read_bytes()


def test_broken_agrees_with_the_command_through_a_redirect(bakery, visit, page, download, site, work):
    visit("broken")
    expected = written(work, "broken", "-o", "broken.csv", expect=3)
    assert download("Download CSV").splitlines() == expected.splitlines()
    rows = list(csv.DictReader(io.StringIO(expected.decode("utf-8-sig"))))
    assert [row["source"] for row in rows] == bakery and rows[0]["linked"].startswith(site / "old")
    expect(page.locator("tbody .url")).to_have_text([site / "gone", *bakery[:3]])
    page.get_by_role("link", name="3 more pages").click()
    expect(page.get_by_role("link", name="Links in")).to_have_text("Links in 6")
    expect(page.locator("#more .url")).to_have_text([row["source"] for row in rows])
    expect(page.locator("#more .linked")).to_have_text([row["linked"] for row in rows])


def test_a_search_leads_to_all_about_a_page(bakery, visit, page, site):
    visit("tree")
    page.get_by_label("Search the pages").fill("sourdough")
    page.keyboard.press("Enter")
    expect(page.locator("mark")).to_have_text(["sourdough"])
    expect(page.locator(".hits p").first).to_contain_text("<starter>")
    page.get_by_role("link", name="Rye").click()
    expect(page.locator("h1")).to_have_text(site / "rye")
    expect(page.locator(".source")).to_contain_text("A sourdough")
    expect(page.locator("#facts dd")).to_contain_text(["Bytes", "ms", "2 of 9", "No"])
    for tab, text in {"Headers": "stone", "Findings": "Duplicate titles", "Duplicates": site / "copy"}.items():
        page.locator("#more nav").get_by_role("link", name=tab).click()
        expect(page.locator("#more table")).to_contain_text(text)


def test_the_audit_leads_to_the_pages_to_fix_and_downloads_the_command_s_files(bakery, visit, page, download, work):
    visit("audit")
    expect(page.locator("#checks tr", has_text="Dead links").locator(".figure")).to_have_text(["1", "6"])
    for name, file in {"Download the report": "report.html", "Download CSV": "report.csv"}.items():
        assert download(name).splitlines() == written(work, "audit", "-o", file, expect=3).splitlines()
    page.get_by_role("link", name="Dead links").click()
    page.get_by_role("link", name="3 more pages").click()
    expect(page.locator("td div .url")).to_have_text(bakery)


def test_diff_by_content_shows_the_changed_lines(bakery, visit, page, download, site, crawl):
    site.routes["/rye"] = article("Rye", f"A yeast &lt;starter&gt; {words('rye', 60)}")
    site.routes["/copy"] = article("Rye", f"A sourdough &lt;starter&gt; {words('rye', 60)}", "/")
    crawl(site / "")
    visit("diff")
    expect(page.locator("td .url")).to_have_text([site / "copy", site / "rye"])
    page.get_by_label("By content").check()
    page.get_by_role("button", name="Compare").click()
    expect(page.locator("td .url")).to_have_text([site / "rye"])
    assert download("Download CSV").decode("utf-8-sig").splitlines() == ["url,change", f"{site / 'rye'},changed"]
    page.get_by_role("link", name="Changed lines").click()
    expect(page.locator("del b, ins b")).to_have_text(["sourdough", "yeast"])


def test_the_map_can_be_coloured_saved_and_clicked_into(bakery, visit, page, download):
    visit("map")
    expect(page.locator(".legend .badge")).to_have_text(["9 crawled", "1 redirected", "1 failed"])
    page.get_by_role("link", name="By findings").click()
    expect(page.locator(".legend .error")).to_have_text("8 with an error")
    labels = ElementTree.fromstring(download("Save as SVG")).itertext()
    assert {"rye", "8 with an error"} <= set(labels)
    page.locator(".map.wide text", has_text="blog/").click()
    expect(page.locator(".trail a").last).to_have_text("blog/")
    expect(page.locator(".map.wide rect.error[rx]")).to_have_count(6)
    page.locator(".map.wide a").nth(4).click()
    expect(page.locator("h1")).to_have_text(bakery[4])
