import pytest

from pipecrawl.extract import css


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("@import 'a'; @IMPORT/**/\"b\" print; @import url(c) supports(x: url(no)); @import url( 'd' )", "a! b! c! d!"),
        (r"p{background:URL( a\).png ),u\72l(b);c:url('c d')}", "a).png|b|c d"),
        ('p{a:image-set("a" 1x, url(b) 2x, "c" type("image/png"));b:-webkit-image-set("d" 1x)}', "a b c d"),
        ('@font-face{src:url(a?#x) format("no"),local("no")} @media print{p{&:hover{b:url(b)}}}', "a?#x b"),
        ('/* url(no) */ p::after{content:"url(no)";a:myurl(no);b:url();c:url(#no);d:url(n "o)}', ""),
        ("@namespace url(http://no); @supports (a:url(no)){p{a:url(a)}} @layer x; p{b:url(b)}", "a b"),
        ("p{" * 5000 + "a:url(a)", "a"),
    ],
    ids=["imports", "escapes", "image-set", "nested", "none", "preludes", "deep"],
)
def test_references(text, found):
    expected = found.split("|") if "|" in found else found.split()
    assert [reference + "!" * bool(rel) for reference, rel in css.references(text)] == expected


def test_a_text_that_was_cut_gives_no_half_url():
    assert list(css.references("p{a:url(a)} q{b:url(b.pn", is_cut=True)) == [("a", "")]


def test_rewriting_changes_only_the_references_and_cannot_end_a_style_element():
    text = '@import "a"; /* url(a) */ p { b: url(a); content: "<\\/style>" }'
    assert css.rewrite(text, lambda each: each) == text
    new = css.rewrite(text, lambda each: '")</style>')
    assert [each for each, _ in css.references(new)] == ['")</style>'] * 2 and "/* url(a) */" in new and "</" not in new


@pytest.mark.parametrize("rest", ['e{content:"\\d83d"}', "{" * 3000, "/* \u00e9\r\n */\f", "a{b:'}"], ids=len)
def test_rewriting_keeps_the_rest_as_it_is(rest):
    text = f"p{{\n\tb: URL( a\\) );c:url( 'a\\'' )}}{rest}"
    kept = rest.replace("\r", "").replace("\f", "\n")
    assert css.rewrite(text, lambda each: "new") == f'p{{\n\tb: url("new");c:url( "new" )}}{kept}'


def test_the_encoding_comes_from_the_header_or_the_charset_rule():
    assert css.decode(b'@charset "windows-1251";\xe0', "text/css").endswith("\u0430")
    assert css.decode(b"\xe9", "text/css; charset=latin1") == css.decode("é".encode(), "text/css") == "é"
