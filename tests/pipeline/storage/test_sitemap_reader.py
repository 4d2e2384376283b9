import gzip

from tests.support.server import redirect, reply


def listing(*urls, outer="urlset", inner="url"):
    return f"<{outer}>" + "".join(f"<{inner}><loc>{url}</loc></{inner}>" for url in urls) + f"</{outer}>"


def test_entries_are_one_hop_from_the_seed_and_sitemaps_are_no_pages(new_site, work, crawl):
    site, outside = new_site(), new_site()
    site.robots(f"Sitemap: {site / 'index.xml'}")
    maps = [site / name for name in ("index.xml", "moved", "broken.xml")]
    site.routes["/index.xml"] = reply(listing(*maps, outside / "map.xml", outer="sitemapindex", inner="sitemap"))
    site.routes["/moved"] = redirect("/map.gz")
    site.routes["/map.gz"] = reply(gzip.compress(listing(site.page("/a", site.page("/far")), outside / "").encode()))
    site.routes["/broken.xml"] = reply(listing(site.page("/b"))[:-4], type="text/xml")
    lines = []
    crawl(site.page("/"), sitemaps=True, same_host=True, max_hops=1, html_only=True, log=lines.append)
    assert work.states == {
        **dict.fromkeys([site / "", site / "a", site / "b"], "crawled"),
        site / "far": "hop_limit",
        outside / "": "not_allowed",
    }
    assert max(site.counts.values()) == 1 and not outside.hits
    assert any(line.startswith(f"Warning: The sitemap {site / 'broken.xml'}") for line in lines)


def test_a_seed_that_is_the_sitemap_is_requested_once(site, work, crawl):
    site.routes["/sitemap.xml"] = reply(listing(site.page("/a")), type="text/xml")
    crawl(site / "sitemap.xml", sitemaps=True)
    assert site.paths == ["/sitemap.xml", "/a"]


def test_sitemaps_can_be_added_on_resume_and_a_redirect_to_a_page_costs_none(new_site, work, crawl, resume):
    site, sloppy = new_site(), new_site()
    site.routes["/sitemap.xml"] = reply(site.page("/orphan"), type="text/plain")
    sloppy.routes["/sitemap.xml"] = redirect("/0")
    crawl(site.page("/"), sloppy.hub(1), max_pages=2)
    assert resume(sitemaps=True, max_pages=None).states == {"crawled": 4}
    assert max(sloppy.counts.values()) == 1


def test_a_seed_that_lands_on_a_forbidden_url_still_brings_its_host_and_sitemap(new_site, work, crawl):
    old, new = new_site(), new_site()
    old.routes["/"] = redirect(new / "")
    new.robots("User-agent: *\nDisallow: /$")
    new.routes["/sitemap.xml"] = reply(listing(new.page("/open")))
    crawl(old / "", same_host=True, sitemaps=True)
    assert work.pages == {new / "open"}
