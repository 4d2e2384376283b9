import pytest

from tests.support.apps import data, shell
from tests.support.scripted import Answer, moved
from tests.support.sites import file, sound, to

SECTIONS = (
    '<h2 id="salt">Salt</h2><a name="old"></a><p id="café"><p id="a%20b"><p id="user-content-x"><h2>Rye flour</h2>'
)
SCRIPT = """<script src="/a.js"></script><script>box.innerHTML = '<p id="made">'</script>"""


@pytest.mark.parametrize(
    "link",
    [
        *(f"/rye#{each}" for each in ("", "salt", "old", "café", "caf%C3%A9", "a%20b", "x", "top", "TOP", "0")),
        *(
            f"/rye#{each}"
            for each in (":~:text=a", "salt:~:text=a", "/route", "!/route", "!", "tab=2", "action%3Aa%3Db")
        ),
        *("/moved#salt", "/stub#salt", "/elsewhere#any", "/a.pdf#page", "/a.svg#icon", "#"),
    ],
)
def test_these_fragments_are_fine(audit, link):
    routes = {"/": sound("home", to(link)), "/rye": sound("rye", SECTIONS), "/moved": moved("/rye")}
    routes |= {"/stub": Answer('<meta http-equiv="refresh" content="0; url=/rye">'), "/elsewhere": moved("/rye#salt")}
    assert audit(routes | {"/a.pdf": file("application/pdf"), "/a.svg": file("image/svg+xml")}) == set()


@pytest.mark.parametrize(
    "link", ["/rye#slat", "/rye#Salt", "/rye#rye-flour", "/rye#no:~:text=a", "/moved#no", "/stub#no", "/#salt"]
)
def test_these_are_missing(audit, link):
    routes = {"/": sound("home", to(link)), "/rye": sound("rye", SECTIONS), "/moved": moved("/rye")}
    routes["/stub"] = Answer('<meta http-equiv="refresh" content="0; url=/rye">')
    assert audit(routes) == {("missing-anchor", link, "/")}


def test_a_fragment_on_its_own_page_unless_it_is_a_button(audit):
    body = to("#no", "#here") + '<p id="here"><a href="#menu" role="button">Menu</a><a href="#x" onclick="f()">X</a>'
    assert audit({"/": sound("home", body)}) == {("missing-anchor", "/#no", "/")}


def test_an_id_that_a_script_may_add_is_only_a_warning(audit):
    doubtful = "/rye#rye-flour", "/rye#made"
    routes = {"/": sound("home", to(*doubtful, "/rye#oat-flour")), "/rye": sound("rye", SECTIONS + SCRIPT)}
    assert audit(routes) == {
        ("missing-anchor", "/rye#oat-flour", "/"),
        *(("unverified-link", to, "/") for to in doubtful),
    }


def test_an_anchor_behind_a_login_is_not_sought(audit):
    routes = {"/": sound("home", to("/orders#last")), "/orders": moved("/sso"), "/sso": sound("sso", title="Sign in")}
    assert audit(routes) == set()


def test_a_link_that_looks_like_a_control_is_only_a_warning_where_there_are_scripts(audit):
    controls = '<p><a href="#a" data-pane="1">A</a> <a href="#b" class="btn">B</a></p><div><a href="#c">C</a></div>'
    controls += '<ul class="tabs"><li><a href="#d">D</a></ul>'
    plain = '<p><a class="reference" href="#e">E</a></p><a class="skip-link" href="#f">Skip</a>'
    missing = {("missing-anchor", f"/#{name}", "/") for name in "ef"}
    for script, check in ((SCRIPT, "unverified-link"), ("", "missing-anchor")):
        found = audit({"/": sound("home", controls + plain + script)})
        assert found == missing | {(check, f"/#{name}", "/") for name in "abcd"}


def test_anchors_come_from_the_rendered_document(audit):
    routes = {"/": sound("home", to("/app#salt", "/app#slat")), "/app": shell("/data")}
    routes["/data"] = data(text='<b id="salt">Salt</b> ' + "and more " * 30)

    def about_app(**options):
        return {(check, url) for check, url, _ in audit(routes, **options) if check != "missing-description"}

    assert about_app() == {
        ("needs-javascript", "/app"),
        ("unchecked-link", "/app#salt"),
        ("unchecked-link", "/app#slat"),
    }
    assert about_app(render="auto") == {("missing-anchor", "/app#slat")}
