"""A real, headless Chromium, which can reach nothing but 127.0.0.1."""

import pytest
from playwright.sync_api import expect, sync_playwright

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-first-run",
    "--no-proxy-server",
]
MILLISECONDS = 60_000


@pytest.fixture(scope="module")
def browser(browser_program):
    expect.set_options(timeout=MILLISECONDS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=browser_program, args=OFFLINE)


@pytest.fixture
def page(browser):
    with browser.new_page() as page:
        faults = []
        page.set_default_timeout(MILLISECONDS)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        yield page
        assert not faults


@pytest.fixture
def visit(served, page):
    """Opens a view of the real command's console."""
    return lambda view="": page.goto(served[1] + view)


@pytest.fixture
def download(page):
    def click(name):
        with page.expect_download() as started:
            page.get_by_role("link", name=name).click()
        return started.value.path().read_bytes()

    return click
