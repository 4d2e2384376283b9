import pytest

MATHJAX = '<script src="/mathjax/tex-chtml.js"></script>'
ANNOTATED = "<math><semantics><mi>y</mi><annotation encoding=application/x-tex>{}</annotation></semantics></math>"
KATEX = f"<span class=katex><span>{ANNOTATED.format('y_1')}</span><span class=katex-html>y1</span></span>"


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (f"If {KATEX}.", "If $y_1$."),
        (f"If <span class=katex-display>{KATEX}</span> then", "If\n\n$$y_1$$\n\nthen"),
        (r"<span class=arithmatex>\(a*b_1\)</span>", "$a*b_1$"),
        ("<div class=math><span class=eqno>(2)</span>\\[a % why\n- b\\]</div>", r"$$a - b \tag{2}$$"),
        ("<span class='math inline'>n</span>", "$n$"),
        ("<div class=math>Fractions for year 4</div>", "Fractions for year 4"),
        (
            "<span class=MathJax_Preview>k</span><span class=MathJax>k2</span><script type=math/tex>k^2</script>",
            "$k^2$",
        ),
        ("<p><script type='math/tex; mode=display'>k</script>", "$$k$$"),
        ("<mjx-container display=true><mjx-math>z</mjx-math><math><mi>z</mi></math></mjx-container>", "$$z$$"),
        (
            "<svg><g><g data-mml-node=math><g data-mml-node=msup><g data-mml-node=mi><path data-c=1D465 /></g>"
            "<g data-mml-node=mn><path data-c=32 /></g></g></g></g></svg>",
            "$x^2$",
        ),
        (
            "<span class=mwe-math-element><span hidden>"
            + ANNOTATED.format(r"{\displaystyle y}")
            + "</span><img alt=y src=y>",
            "$y$",
        ),
        (
            "<mjx-math><mjx-msubsup><mjx-mi><mjx-c class=mjx-c1D465></mjx-c></mjx-mi><mjx-script><mjx-mn>2</mjx-mn>"
            "<mjx-mn>1</mjx-mn></mjx-script></mjx-msubsup></mjx-math>",
            "$x_1^2$",
        ),
        (
            "<span class=katex-html aria-hidden=true>2<span class=msupsub><span class=vlist><span>64</span></span>"
            "</span><span class=mfrac><span class=vlist><span>4</span><span></span><span>3</span></span></span></span>",
            r"$2^{64}\frac{3}{4}$",
        ),
        (r"<img class=math src=f.png alt='a+b'> <img src=g.png alt='\sqrt{c}'>", r"$a+b$ $\sqrt{c}$"),
        (r"<img src=/i alt='C:\temp'>", r"![C:\\temp](http://a.example/i)"),
        (rf"{MATHJAX}<p>Let \(n\) or $m$ be<p>$$a<br>=b$$", "Let $n$ or $m$ be\n\n$$a =b$$"),
        (rf"{MATHJAX}<p>\begin{{align}}a&amp;b\end{{align}}", r"$$\begin{align}a&b\end{align}$$"),
        (rf"{MATHJAX}<code>\(n\) $m$</code>", r"`\(n\) $m$`"),
        (r"<p>Take \(\alpha\), not \(this\)", r"Take $\alpha$, not \\(this\\)"),
        (r"<span class=math>\(&lt;img src=x&gt; [a](b)\)</span>", "$< img src=x> [a] (b)$"),
    ],
)
def test_a_formula_is_written_once_as_tex(written, page, expected):
    assert written(page) == expected


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("From $5 to $10, or $5-$10.", "From $5 to $10, or $5-$10."),
        (f"{MATHJAX}From $5 to $10.", "From $5 to $10."),
        ("Set $a$ and <code>$b$</code>", r"Set \$a\$ and `$b$`"),
        (f"Pay $5 for {KATEX}", r"Pay \$5 for $y_1$"),
    ],
)
def test_a_dollar_sign_is_escaped_where_it_could_open_a_formula(written, page, expected):
    assert written(page) == expected


@pytest.mark.parametrize(
    ("mathml", "tex"),
    [
        ("<mn>1</mn><mfrac><mn>3</mn><mn>4</mn></mfrac>", r"1\frac{3}{4}"),
        ("<msup><mn>10</mn><mrow><mo>-</mo><mi>π</mi></mrow></msup>", r"10^{-\pi}"),
        ("<mroot><mi>x</mi><mn>3</mn></mroot><msqrt><mi>y</mi></msqrt>", r"\sqrt[3]{x}\sqrt{y}"),
        ("<munderover><mo>∑</mo><mi>i</mi><mi>n</mi></munderover><mi>sin</mi><mi>x</mi>", r"\sum_i^n\sin x"),
        ("<mover><mi>v</mi><mo>→</mo></mover><mfenced><mi>a</mi><mi>b</mi></mfenced>", r"\vec{v}(a,b)"),
        (
            "<mtable><mtr><mtd>1</mtd><mtd>2</mtd></mtr><mtr><mtd>3</mtd></mtr></mtable>",
            r"\begin{matrix}1 & 2 \\ 3\end{matrix}",
        ),
        ("<mi mathvariant=double-struck>R</mi><mtext>5% off</mtext>", r"\mathbb{R}\text{5\% off}"),
        ("<mfrac><mi>a</mi></mfrac><msub></msub>", "a"),
    ],
)
def test_mathml_is_translated(written, mathml, tex):
    assert written(f"<math>{mathml}</math>") == f"${tex}$"


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<m:math><m:mfrac><m:mn>3</m:mn><m:mn>4</m:mn></m:mfrac></m:math>", r"$\frac{3}{4}$"),
        ("<mml:math><mml:mi>a</mml:mi><mml:mspace/><mml:mi>b</mml:mi></mml:math>", "$a b$"),
        ("<math-renderer>$a+b$</math-renderer>", "$a+b$"),
        ("<math-renderer>Loading</math-renderer>", "Loading"),
    ],
)
def test_formulas_in_custom_elements(written, page, expected):
    assert written(page) == expected
