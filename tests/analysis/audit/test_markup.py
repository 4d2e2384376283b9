import pytest

from tests.support.scripted import moved
from tests.support.sites import PNG, image, sheet, sound, styled, to

SECURE = "https://site.example"


@pytest.mark.parametrize(
    "link",
    [
        *(f"{scheme}://a.example/" for scheme in ("htps", "htp", "ttp", "hhttp", "httpss", "htpts", "httos", "HTPS")),
        *("http//a.example/", "https;//a.example/", "https://https://a.example/", "http://", "http://a b.example/"),
        *("http://a.example:port/", "//[::1", "http://[x]/"),
    ],
)
def test_a_malformed_link_is_told_once_as_such(audit, link):
    assert audit({"/": sound("home", to(link))}, check_links=True) == {("malformed-link", link, "/")}


def test_other_schemes_and_odd_paths_are_fine(audit):
    others = (
        "mailto:a@b",
        "tel:1 2",
        "ftp://a/",
        "sftp://a/",
        "tftp://a/",
        "smtp://a",
        "app://a b",
        "javascript:f()",
        "//:0",
    )
    paths = "http/", "https.html", "/web/http://a.example/", "?u=http://a.example/", "HTTP://site.example/"
    found = audit({"/": sound("home", to(*others, *paths)), "site.example": sound("any")})
    assert not [each for each in found if each[0].endswith("-link")]


def test_mixed_content_is_what_a_secure_page_loads_over_http(audit):
    head = styled("/s.css") + '<meta property="og:image" content="http://c.example/og.png">'
    body = image("http://c.example/a.png") + '<iframe src="http://c.example/f"></iframe>' + to("http://c.example/")
    routes = {f"{SECURE}/": sound("home", body + image("/moved.png") + image("//c.example/b.png"), head)}
    routes |= {f"{SECURE}/s.css": sheet("p{background:url(http://c.example/c.png)}"), "c.example": PNG}
    routes[f"{SECURE}/moved.png"] = moved("http://c.example/a.png")
    assert audit(routes, f"{SECURE}/", check_links=True) == {
        ("mixed-content", "http://c.example/a.png", f"{SECURE}/"),
        ("mixed-content", "http://c.example/f", f"{SECURE}/"),
        ("mixed-content", f"{SECURE}/moved.png", f"{SECURE}/"),
        ("mixed-content", "http://c.example/c.png", f"{SECURE}/s.css"),
    }


def test_an_http_page_or_one_that_upgrades_its_requests_has_none(audit):
    policy, body = "upgrade-insecure-requests", image("http://c.example/a.png")
    routes = {"/": sound("plain", body), f"{SECURE}/a": sound("a", body, headers={"Content-Security-Policy": policy})}
    routes[f"{SECURE}/b"] = sound("b", body, f'<meta http-equiv="Content-Security-Policy" content="{policy}">')
    assert audit(routes, "/", f"{SECURE}/a", f"{SECURE}/b") == set()


def test_an_image_needs_alt_unless_it_is_decoration_or_has_another_name(audit):
    fine = ['alt=""', 'role="presentation"', 'aria-hidden="true"', 'aria-label="Rye"', 'width="1" height="1"']
    body = "".join(f'<img src="/fine.png" {each}>' for each in fine) + '<img src="/bare.png">'
    body += '<figure><img src="/fine.png"><figcaption>Rye</figcaption></figure><template><img src="/t.png"></template>'
    assert audit({"/": sound("home", body)}) == {("missing-alt", "/bare.png", "/")}
