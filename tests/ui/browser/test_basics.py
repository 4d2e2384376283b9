"""The console in a real, headless Chromium."""

from playwright.sync_api import expect

from tests.support.server import reply
from tests.support.sketch import HOME, Doc


def test_from_the_hop_limit_to_a_query(served, page, site):
    home = site.page("/", site.page("/near", site.page("/far")), title="Home")
    _, address = served
    requested = []
    page.on("request", lambda request: requested.append(request.url))

    page.goto(address)
    page.get_by_label("Seeds", exact=True).fill(home)
    page.locator("select[name=max_hops]").select_option("1")
    page.get_by_role("button", name="Start the crawl").click()
    expect(page.locator("h1")).to_have_text("Crawl 1 finished")
    expect(page.locator("#states li")).to_have_text(["crawled2", "beyond the hop limit1"])
    assert site.paths == ["/", "/near"]

    page.get_by_role("link", name="Tree").click()
    branch, far = page.get_by_role("button", name=f"Beneath {site / 'near'}"), page.locator(".line", has_text="/far")
    branch.click()
    expect(far).to_contain_text("hop limit reached")
    branch.press("Space")
    expect(far).to_be_hidden()

    page.get_by_role("link", name="SQL").click()
    page.get_by_label("Query").fill("SELECT title, hops FROM pages ORDER BY hops")
    page.get_by_label("Query").press("Control+Enter")
    expect(page.locator("#result td")).to_have_text(["Home", "0", "Page", "1"])
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    assert download.value.path().read_bytes() == b"\xef\xbb\xbftitle,hops\r\nHome,0\r\nPage,1\r\n"
    assert all(url.startswith(address) for url in requested)


def test_a_crawl_from_a_terminal_shows_up_and_can_be_stopped(served, page, site, work):
    page.goto(served[1] + "watch")
    expect(page.locator("main")).to_contain_text("No crawl in this folder yet")
    crawl = work.launch("start", site.hub(3), "--delay", "60")
    page.get_by_role("button", name="Stop").click()
    expect(page.locator("h1")).to_have_text("Crawl 1 interrupted")
    expect(page.get_by_role("link", name="Resume")).to_be_visible()
    work.wait(crawl, expect=143)


def test_a_long_branch_unfolds_in_parts_and_views_fit_a_narrow_window(served, page, sketch):
    long = "/" + "wide" * 100
    sketch.crawl({"/": [long, *(f"/{n}" for n in range(149))], long: Doc(title="W" * 300, body=b"W" * 3000)})
    page.set_viewport_size({"width": 340, "height": 700})
    page.goto(served[1] + "tree")
    page.get_by_role("link", name="Show more (50 left)").click()
    expect(page.locator(".tree ul .line")).to_have_count(150)
    views = [
        "",
        "resume?sitemaps=on",
        "watch",
        "tree",
        "map",
        "urls",
        "search?q=title",
        "audit",
        "broken",
        "diff",
        "sql",
    ]
    for view in (*views, "audit?check=dead-link", f"url?show=source&url={HOME}{long}"):
        assert page.goto(served[1] + view).ok, view
        expect(page.locator("[data-working]")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), view


def test_a_form_on_another_site_starts_nothing(served, page, site, work):
    site.routes["/form"] = reply(
        f'<form method="post" action="{served[1]}"><input name="seeds" value="{site / ""}"><button>Go</button></form>'
    )
    page.goto(site / "form")
    page.get_by_role("button").click()
    expect(page.locator("main")).to_contain_text("Another site sent you here")
    assert not list(work.path.iterdir())
    page.get_by_role("link", name="Open the console").click()
    expect(page.locator("h1")).to_have_text("Start a crawl")
