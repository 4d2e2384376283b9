"""Starting, watching, stopping and resuming."""

import re

from playwright.sync_api import expect

from tests.support.proxy import tunnels
from tests.support.server import linking, reply
from tests.support.workdir import kill_all


def fill(page, **fields):
    for name, text in fields.items():
        page.locator(f"#{name}").fill(text)


def press(page, name):
    page.get_by_role("button", name=name).click()


def test_mistakes_are_named_and_the_typing_outlives_the_console(served, visit, page, site, work):
    home, (console, address) = site.hub(5), served
    visit()
    fill(page, seeds=f"not a url\n{home}", limits="intranet\n127.0.0.1 many")
    press(page, "Start the crawl")
    expect(page.locator("#seeds-note")).to_contain_text("Line 1: 'not a url'")
    expect(page.locator("#limits-note")).to_contain_text(re.compile("Line 1: 'intranet'.*Line 2", re.DOTALL))

    fill(page, seeds=home, limits="127.0.0.1/docs/ 3")
    page.get_by_text("More options").click()
    page.get_by_label("Skip these URLs").fill("*/0")
    kill_all(console)
    assert work.launch("ui", "--port", address.split(":")[2].strip("/")).stdout.readline().strip() == address
    press(page, "Start the crawl")
    expect(page.get_by_role("alert")).to_contain_text("restarted")
    expect(page.get_by_label("Skip these URLs")).to_have_value("*/0")
    press(page, "Start the crawl")
    expect(page.locator("h1")).to_have_text("Crawl 1 finished")
    expect(page.locator("#output")).to_contain_text("the limit holds for all of 127.0.0.1")
    assert site.paths == ["/", "/1", "/2"]

    page.get_by_role("link", name="resume with higher").click()
    fill(page, limits="127.0.0.1 9")
    press(page, "Resume the crawl")
    expect(page.locator("#figures dd").first).to_have_text("5")
    page.get_by_role("link", name="Repeat").click()
    press(page, "Repeat the crawl")
    expect(page.locator("h1")).to_have_text("Crawl 2 finished")
    expect(page.locator("#figures dd").first).to_have_text("5")


def test_watch_names_an_unknown_host_a_bad_certificate_and_refusals(
    visit, page, site, secure_site, ca_file, monkeypatch
):
    trusted, misnamed = secure_site("good.example"), secure_site("other.example")
    trusted.routes["/robots.txt"], trusted.otherwise = reply(status=404), reply(status=403)
    trusted.page("/", "/a", "/b")
    tunnels(monkeypatch, {"good.example:443": trusted, "misnamed.example:443": misnamed}, refusal=404)
    site.routes["http://busy.example/"] = reply(linking(), 429)
    visit()
    seeds = "https://good.example/\nhttps://misnamed.example/\nhttps://unknown.example/\nhttp://busy.example/"
    page.get_by_text("More options").click()
    fill(page, seeds=seeds, delay="0", retries="0", proxy=site.origin, ca_file=ca_file)
    press(page, "Start the crawl")
    expect(page.locator("h1")).to_have_text("Crawl 1 finished")
    causes = {"good": "2 URLs failed: HTTP 403", "misnamed": "bad certificate", "unknown": "the proxy answered 404"}
    for host, cause in (causes | {"busy": "HTTP 429"}).items():
        expect(page.locator("#hosts tr", has=page.get_by_role("link", name=f"{host}.example"))).to_contain_text(cause)
    page.get_by_role("link", name="Broken").click()
    expect(page.locator("tr", has_text="https://misnamed.example/")).to_contain_text("bad certificate")


def test_selected_text_does_not_leave_stop_on_another_crawl(visit, page, site, work):
    site.robots("User-agent: *\nCrawl-delay: 60")
    first = work.launch("start", site.hub(3))
    visit("watch")
    expect(page.locator("#hosts")).to_contain_text("waits 60 s between requests")
    page.locator("h1").select_text()
    kill_all(first)
    second = work.launch("start", site / "")
    expect(page.locator("h1")).to_have_text("Crawl 2 running")
    press(page, "Stop")
    work.wait(second, expect=143)
    work.launch("resume", "--crawl", "1")
    expect(page.locator("h1")).to_have_text("Crawl 1 running")
