import pytest

from tests.support.pages import markdown

HIDDEN = "10" + bytes(byte ^ 0x10 for byte in b"me@a.example").hex()


@pytest.mark.parametrize(
    ("page", "markdown", "text"),
    [
        ("2<sup>64</sup>-2", "2<sup>64</sup>-2", "2^64-2"),
        ("e<sup>x+1</sup> 2<sup>n</sup>k", "e<sup>x+1</sup> 2<sup>n</sup>k", "e^(x+1) 2^(n)k"),
        ("H<sub>2</sub>O x<sub>i</sub>", "H<sub>2</sub>O x<sub>i</sub>", "H₂O x_i"),
        ("10<span style='vertical-align: super'>3</span>", "10<sup>3</sup>", "10^3"),
        ("1<sup>st</sup> Oven<sup>®</sup>", "1st Oven®", "1st Oven®"),
        ("1<sup>3</sup>&frasl;<sub>4</sub>", "1 3/4", "1 3/4"),
        ("1<span class=frac><span>3</span><span>a+b</span></span>", "1 3/(a+b)", "1 3/(a+b)"),
        ("<ruby>山<rp>[</rp><rt>やま</rt><rp>]</rp></ruby>", "山(やま)", "山(やま)"),
        ("<del>9</del><ins>7</ins>", "~~9~~ 7", "9 7"),
        ("<b>café </b>au<i> lait</i>", "**café** au *lait*", "café au lait"),
        ("<b>a</b><b>b</b> <b><i>c</i></b><i> </i>", "**ab *c***", "ab c"),
        ("<b>7/</b>10", "<b>7/</b>10", "7/10"),
        ("<b>a<br>b<p>c</p></b>", "**a**  \n**b**\n\n**c**", "a\nb\n\nc"),
        ("max_size _a_ *b*&nbsp;", r"max_size \_a\_ \*b\*", "max_size _a_ *b*"),
        ("&lt;script&gt; <span>&lt;</span>img&gt;", r"\<script> \<img>", "<script> <img>"),
        ("<b>&lt;</b><b>img&gt;</b>", r"<b>\<</b><b>img></b>", "<img>"),
    ],
)
def test_inline_text(written, plain, page, markdown, text):
    assert (written(page), plain(page)) == (markdown, text)


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<span>Rye</span><span>Spelt</span>", "Rye Spelt"),
        ("<span class=n>12</span><span class=icon></span><span class=u>loaves</span>", "12 loaves"),
        ("<a href=/a>rye</a><a href=/b>spelt</a>", "rye spelt"),
        ("Rye<span style=display:block>dense</span>loaf", "Rye dense loaf"),
        ("<p><span class=c1>sour</span><span class=c2>dough</span>", "sourdough"),
        ("<span class=drop>T</span><span>he</span> <span>O</span><span>K</span>", "The OK"),
        ("<span>$</span><span>19.</span><span>99</span>", "$19.99"),
        ("<code><span>get</span><span>Name</span></code>", "`getName`"),
    ],
)
def test_boxes_are_kept_apart_and_words_whole(written, page, expected):
    assert written(page, links=False) == expected


@pytest.mark.parametrize(
    ("page", "with_links", "without"),
    [
        ("<a href=x#y title=T>X</a> <a href=javascript:f>J</a>", "[X](http://a.example/d/x#y) J", "X J"),
        ("<a href=/x><h2>Card</h2></a>", "## [Card](http://a.example/x)", "## Card"),
        ("a<img src=/blank data-src=/i alt=I>b", "a![I](http://a.example/i)b", "a I b"),
        ("<img src=data:, srcset='/i 1x, /j 2x'>", "![](http://a.example/i)", ""),
        ("<picture><source srcset=i.webp><img></picture>", "![](http://a.example/d/i.webp)", ""),
        ("<a href=/a/../b>B</a> <a href=//c.example>C</a>", "[B](http://a.example/b) [C](http://c.example/)", "B C"),
        ("<img src=data:, alt=D><img src=/e alt=✅>", "D ✅", "D ✅"),
        (f"<a href=/cdn-cgi/l/email-protection#{HIDDEN}>Write</a>", "[Write](mailto:me@a.example)", "Write"),
        (f"<span data-cfemail={HIDDEN}>?</span> <span data-cfemail=zz>?</span>", "me@a.example ?", "me@a.example ?"),
    ],
)
def test_links_and_images(written, page, with_links, without):
    assert (written(page), written(page, links=False)) == (with_links, without)


def test_plain_text_has_no_marks(plain):
    page = (
        r"<h1>T</h1><div class=note><a href=/x>a</a> <span class=math>\(x_1\)</span></div><pre>b<br>  c</pre>"
        "<ul><li><input type=checkbox checked>d</ul><table><tr><th>e<th>f<tr><td><b>g</b><td><p>h<p>i</table>"
    )
    assert plain(page) == "T\n\na x_1\n\nb\n  c\n\n☑ d\n\ne\tf\ng\th i"


@pytest.mark.parametrize("page", ["<sub><br>&lt;img&gt;x</sub>", "<code>&#13;&lt;img&gt;</code>"])
def test_text_never_lands_in_a_block_of_html(written, page):
    assert not any(line.strip() == "<sub>" or line.startswith("<img") for line in written(page).splitlines())


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<span class=frac>2<span class=sr-only>+</span><span class=num>1</span>/<span class=den>2</span>", "2 1/2"),
        ("<span class=fraction><span>1</span><span>3</span><span>4</span></span>", "1 3/4"),
        ("<span class=fraction><span>a</span> <span>b</span> <span>c</span></span>", "a b c"),
        ("<span style=display:none>0007♠</span>7", "7"),
        ("12<span class=d-none>99</span>0", "120"),
        ("<span class='hidden md:inline'>1,200</span><span class=md:hidden>1.2k</span>", "1,200"),
        ("<span class=hidden>1</span><span class=hidden>2</span>", "1 2"),
        ("<span class=hidden>Votes:</span>7", "Votes:7"),
        ("<p><a href=/a>In 202</a>5</p><a href=/b>Issue 12</a>3 replies", "In 2025\n\nIssue 12 3 replies"),
        (f"1<span class=hidden>2{' more' * 9}</span>", f"1 2{' more' * 9}"),
        ("<p><span class=dollars>19</span><span class=cents>99</span>", "19 99"),
        ("<h2><span class=secno>1.2</span>3D", "1.2 3D"),
        ("<span>12</span><span>34</span>", "12 34"),
        ("<b>1</b>00 1<span>,</span>000 1<!---->0 1<span style=margin-left:.2em>000</span>", "100 1,000 10 1000"),
        ("<p><span>20</span><span>25</span> <span class=c1>20</span><span class=c2>26</span>", "2025 2026"),
        ("<code><span class=a>1</span>2</code>", "12"),
        ("2<span class=superscript>64</span> H<span class=sub>2</span>O", "2^64 H₂O"),
        ("Rye <span class=sub>A dark loaf</span>", "Rye A dark loaf"),
    ],
)
def test_numbers_are_neither_fused_nor_cut(plain, page, expected):
    assert plain(page) == expected


def test_a_struck_price_is_not_the_price(written):
    assert written("<span class=line-through>30</span>25") == "~~30~~ 25"


@pytest.mark.parametrize(
    "attributes", ["src=/blank data-srcset='/i 1x'", "src=/blank data-lazy=/i", "src=/i data-lazy=true srcset=/j"]
)
def test_an_image_is_not_its_placeholder(written, attributes):
    assert written(f"<img {attributes}>") == "![](http://a.example/i)"


def test_an_address_is_written_as_a_browser_resolves_it():
    assert markdown("<a href=https://b.example>B</a>") == "[B](https://b.example/)"
