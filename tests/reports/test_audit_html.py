"""The report, in real Chromium."""

import pytest
from playwright.sync_api import expect, sync_playwright

import pipecrawl
from tests.support.scripted import HOME, ScriptedWeb
from tests.support.sites import sound, to

NASTY = "</script><img src=x onerror=alert(1)>"


@pytest.fixture
def tab(browser_program):
    with sync_playwright() as playwright:
        arguments = ["--host-resolver-rules=MAP * ~NOTFOUND"]
        yield playwright.chromium.launch(executable_path=browser_program, args=arguments).new_page()


def test_it_groups_filters_and_keeps_text_as_text(tab, tmp_path):
    web, nasty = ScriptedWeb(tmp_path), NASTY.replace("<", "&lt;")
    dead = to(*(f"/gone/{number}" for number in range(300)))
    web.routes["/"] = sound("home", f'<a href="/lost">{nasty}</a>{dead}' + to("/a"), title=nasty)
    web.routes["/a"] = sound("a", to("/lost"), '<link rel="canonical" href="javascript:alert(1)">', title=nasty)
    web.start()
    pipecrawl.open(tmp_path).audit(output=(report := tmp_path / "report.html"))
    requests, problems = [], []
    tab.on("request", lambda request: requests.append(request.url))
    for event in ("pageerror", "console", "dialog"):
        tab.on(event, lambda problem: problems.append(problem))
    tab.goto(report.as_uri())

    findings = tab.locator("#dead-link .findings > li")
    expect(tab.locator(".totals dd").first).to_have_text("302")
    expect(findings.first).to_contain_text(f"{HOME}/lost")  # It is on the most pages.
    expect(findings.first).to_contain_text(NASTY)
    expect(findings).to_have_count(11)
    findings.last.get_by_role("button").click()
    expect(findings).to_have_count(111)

    tab.get_by_label("Filter").fill("GONE/299")
    expect(findings).to_have_count(1)
    expect(tab.locator("#bad-canonical")).to_be_hidden()
    tab.get_by_label("Filter").fill("")
    tab.get_by_text("By page").click()
    expect(tab.locator("#pages .findings > li > a")).to_have_text([f"{HOME}/", f"{HOME}/a"])
    tab.get_by_label("Filter").fill("nothing like it")
    expect(tab.locator("#no-match")).to_be_visible()
    tab.get_by_label("Filter").fill("")
    assert tab.locator("img, a:not([href^=http], [href^='#'])").count() == 0
    assert (requests, problems) == ([report.as_uri()], [])
