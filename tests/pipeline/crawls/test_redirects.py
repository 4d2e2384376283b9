from tests.support.server import linking, redirect, reply


def test_chains_loops_and_bad_locations(site, work, crawl):
    for start, length in (("ok", 20), ("long", 21)):
        site.routes |= {f"/{start}{number}": redirect(f"/{start}{number + 1}") for number in range(length)}
        site.page(f"/{start}{length}")
    site.routes |= {"/a": redirect("/b"), "/b": redirect("/a"), "/self": redirect("/self#again")}
    site.routes |= {"/bad": redirect("http://[bad"), "/ftp": redirect("ftp://a.example/"), "/none": reply(status=301)}
    site.routes["/latin"] = redirect("/caf\xe9")
    crawl(site.page("/", "/ok0", "/long0", "/a", "/self", "/bad", "/ftp", "/none", "/latin", site.page("/caf%E9")))
    assert work.pages == {site / "", site / "ok20", site / "caf%E9"}
    assert dict(work.query("SELECT url, detail FROM urls WHERE state = 'failed'")) == {
        site / "long20": "more than 20 redirects in a row",
        site / "b": "redirect loop",
        site / "self": "redirect loop",
        site / "bad": "a redirect to http://[bad, which is no http or https URL",
        site / "ftp": "a redirect to ftp://a.example/, which is no http or https URL",
        site / "none": "a redirect to an empty Location, which is no http or https URL",
    }
    assert max(site.counts.values()) == 1


def test_cookie_gates_open_and_a_gate_that_never_does_is_a_loop(new_site, work, crawl):
    direct, indirect, never = new_site(), new_site(), new_site()

    def gate(closed):
        return lambda hit: reply(linking()) if hit.headers["Cookie"] == "pass=secret-1" else closed

    direct.routes["/"] = gate(redirect("/", headers={"Set-Cookie": "pass=secret-1"}))
    indirect.routes["/"] = gate(redirect("/set"))
    indirect.routes["/set"] = redirect("/", headers={"Set-Cookie": "pass=secret-1"})
    never.routes["/"] = lambda hit: redirect("/", headers={"Set-Cookie": f"pass={hit.at}"})
    crawl(direct / "", indirect / "", never / "")
    assert work.pages == {direct / "", indirect / ""}
    assert (direct.paths, indirect.paths, len(never.paths)) == (["/", "/"], ["/", "/set", "/"], 4)


def test_same_host_adds_where_a_seed_lands_and_not_where_it_passes(new_site, work, crawl):
    old, passed, new, first = new_site(), new_site(), new_site(), new_site()
    old.routes["/"], passed.routes["/"] = redirect(passed / ""), redirect(new.page("/", passed.page("/more")))
    crawl(first.page("/", new.page("/early")), old / "", same_host=True, threads=1)
    assert work.pages == {first / "", new / "", new / "early"}
    assert work.states[passed / "more"] == "not_allowed"


def test_a_gate_is_passed_again_after_a_resume_has_lost_its_cookie(site, work, crawl, resume):
    site.hub(4)
    site.routes = {
        path: lambda hit, page=page: page if hit.headers["Cookie"] else redirect("/login")
        for path, page in site.routes.items()
    }
    site.routes |= {"/login": redirect("/set"), "/set": redirect("/", headers={"Set-Cookie": "pass=1"})}
    assert crawl(site / "", max_pages=2).pages == 2
    assert resume(max_pages=None, connections=2).states == {"crawled": 5, "redirected": 2}


def test_a_chain_that_returns_to_another_spelling_is_no_loop(site, work, crawl):
    site.routes |= {"/": redirect("/home"), "/home": redirect(site.page("/index.html"))}
    crawl(site / "")
    assert (site.paths, work.pages) == (["/", "/home", "/index.html"], {site / ""})


def test_a_checked_link_that_leads_back_adds_no_page_until_its_host_is_allowed(new_site, work, crawl, resume):
    site, outside = new_site(), new_site()
    outside.routes["/"] = redirect(site.page("/hidden", site.page("/more")))
    assert crawl(site.page("/", outside / ""), same_host=True, check_links=True).pages == 1
    assert site.paths == ["/", "/hidden"]
    assert resume(same_host=False).pages == 3
