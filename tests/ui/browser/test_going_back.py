"""What a view keeps when the user leaves it and comes back."""

from playwright.sync_api import expect

from tests.support.sketch import HOME, Doc


def test_the_tree_is_as_it_was(visit, page, sketch):
    sketch.crawl({"/": [f"/{n}" for n in range(150)], "/1": ["/shut"], "/140": ["/deep"], "/deep": ["/deeper"]})
    visit("tree")
    page.get_by_role("link", name="Show more").click()
    for path in ("/1", "/1", "/140", "/deep"):
        page.get_by_role("button", name=f"Beneath {HOME}{path}", exact=True).click()
    page.get_by_role("link", name="/deeper").click()
    expect(page.locator("h1")).to_have_text(f"{HOME}/deeper")
    page.go_back()
    expect(page.get_by_role("link", name="/deeper")).to_be_in_viewport()
    expect(page.get_by_role("link", name="/shut")).to_be_hidden()


def test_a_query_is_kept(visit, page, sketch):
    for _ in range(2):
        sketch.crawl({"/": Doc(title="W" * 400)})
    visit("sql")
    box, cells = page.get_by_label("Query"), page.locator("#result td")
    for query, answer in {"SELECT 7": ["7"], "SELECT count(*) FROM ranks": ["2"]}.items():
        box.fill(query)
        page.get_by_role("button", name="Run").click()
        expect(cells).to_have_text(answer)
    page.go_back()
    expect(box).to_have_value("SELECT 7")
    expect(cells).to_have_text(["7"])
    page.get_by_role("link", name="Watch").click()
    page.go_back()
    expect(cells).to_have_text(["7"])

    box.fill("SELECT title, hops FROM pages")
    page.locator(".menu summary").click()
    page.get_by_role("link", name="Crawl 1").click()
    expect(page.locator(".menu summary")).to_have_text("Crawl 1")
    expect(box).to_have_value("SELECT title, hops FROM pages")
    box.press("Control+Enter")
    expect(cells.nth(1)).to_be_in_viewport()
