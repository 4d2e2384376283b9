"""Translates MathML to TeX."""

import re

from turbohtml import Element, Text

from pipecrawl.extract.markdown import tree

_DEEPEST = 60
_TOKENS = {"mi", "mn", "mo", "mtext", "ms"}
_UNSEEN = {"annotation", "annotation-xml", "mphantom", "none", "mprescripts"}
_LAYOUTS = {
    "mfrac": r"\frac{{{0}}}{{{1}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
    "mover": r"\overset{{{1}}}{{{0}}}",
    "munder": r"\underset{{{1}}}{{{0}}}",
}
_SCRIPTS = {"msub": "_", "msup": "^", "msubsup": "_^", "munder": "_", "mover": "^", "munderover": "_^"}
_ACCENTS = {
    "mover": {"^": "hat", "\u02c6": "hat", "~": "tilde", "\u02dc": "tilde", "¯": "bar", "‾": "overline"}
    | {"―": "overline", "→": "vec", "\u20d7": "vec", "˙": "dot", "¨": "ddot", "⏞": "overbrace"},
    "munder": {"_": "underline", "―": "underline", "⏟": "underbrace"},
}
_FONTS = {"bold": "mathbf", "double-struck": "mathbb", "script": "mathcal", "fraktur": "mathfrak"}
_FUNCTIONS = re.compile("(?:arc)?(?:sin|cos|tan)|sinh|cosh|tanh|cot|sec|csc|log|ln|exp|lim|max|min|sup|inf|det|gcd")
_TAKES_LIMITS = re.compile(r"\\(?:sum|prod|o?int|bigcup|bigcap|lim|max|min|sup|inf|(?:over|under)brace\{.*)")
_NAMED = """
    ± pm ∓ mp \xd7 times ÷ div ⋅ cdot · cdot ∘ circ ≤ le ≥ ge ≠ ne ≈ approx ≡ equiv \u223c sim ∝ propto ∞ infty
    ∑ sum ∏ prod ∫ int ∮ oint ∂ partial ∇ nabla ∈ in ∉ notin ⊂ subset ⊆ subseteq \u222a cup ∩ cap \u22c3 bigcup
    ⋂ bigcap ∅ emptyset ∀ forall ∃ exists ¬ neg ∧ land \u2228 lor → to ← leftarrow ⇒ Rightarrow ⇔ Leftrightarrow
    ↦ mapsto … ldots ⋯ cdots ⟨ langle ⟩ rangle ‖ Vert ⊗ otimes ⊕ oplus ℏ hbar \u2032 prime \\ backslash
    \u03b1 alpha β beta \u03b3 gamma δ delta ϵ epsilon ε varepsilon ζ zeta η eta θ theta \u03b9 iota κ kappa λ lambda
    μ mu \u03bd nu ξ xi π pi \u03c1 rho \u03c3 sigma τ tau \u03c5 upsilon ϕ phi φ varphi χ chi ψ psi ω omega
    Γ Gamma Δ Delta Θ Theta Λ Lambda Ξ Xi Π Pi Σ Sigma Φ Phi Ψ Psi Ω Omega
""".split()  # noqa: SIM905
_SYMBOLS = str.maketrans(
    {symbol: f"\\{name} " for symbol, name in zip(_NAMED[::2], _NAMED[1::2], strict=True)}
    | {special: f"\\{special}" for special in "{}%#&$_"}
    | {"\u2212": "-", "\u2217": "*", "\u2223": "|"}
    | dict.fromkeys("\u2061\u2062\u2063\u2064", "")
)


def to_tex(math: Element) -> str:
    """The author's own TeX where the page has kept it, and otherwise a translation."""
    source = math.select_one("annotation[encoding*=tex i]:not([encoding^=text i])")
    if source is not None and source.text.strip():
        return source.text
    alternative = math.attr("alttext") or ""
    # This attribute may also hold the formula in spoken words.
    if tex := math.attr("data-latex") or (alternative if re.search(r"[\\^_]", alternative) else ""):
        return tex
    return re.sub(r"(\\[A-Za-z]+) (?=[\\}^_)])", r"\1", tree.one_line(_tex(math, 0)))


def _tex(element: Element, depth: int) -> str:
    kind = element.tag
    if kind in _UNSEEN:
        return ""
    children = tree.child_elements(element)
    has_text = any(isinstance(node, Text) and node.data.strip() for node in element.children)
    if kind in _TOKENS or has_text or not children or depth > _DEEPEST:
        return " " if kind == "mspace" else _token(element, kind)
    parts = [_tex(child, depth + 1) for child in children]
    if kind in _ACCENTS and len(parts) == 2 and (accent := _ACCENTS[kind].get(children[1].text.strip())):
        return f"\\{accent}{{{parts[0]}}}"
    if kind == "mfrac" and len(parts) == 2 and re.fullmatch("0[a-z]*", element.attr("linethickness") or ""):
        return rf"{{{parts[0]} \atop {parts[1]}}}"
    if kind in _LAYOUTS and len(parts) == 2 and not (kind in _SCRIPTS and _TAKES_LIMITS.fullmatch(parts[0].strip())):
        return _LAYOUTS[kind].format(*parts)
    if kind in _SCRIPTS and parts:
        scripts = (sign + _group(part) for sign, part in zip(_SCRIPTS[kind], parts[1:], strict=False))
        return _base(parts[0]) + "".join(scripts) + "".join(parts[len(_SCRIPTS[kind]) + 1 :])
    if kind == "mmultiscripts" and parts:
        split = next((index for index, child in enumerate(children) if child.tag == "mprescripts"), len(parts))
        return _pairs(parts[split + 1 :]) + _base(parts[0]) + _pairs(parts[1:split]).removeprefix("{}")
    return _row(element, kind, parts)


def _row(element: Element, kind: str, parts: list[str]) -> str:
    """An element that takes any number of parts."""
    match kind:
        case "msqrt":
            return rf"\sqrt{{{''.join(parts)}}}"
        case "mtable":
            return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
        case "mtr" | "mlabeledtr":
            return " & ".join(parts)
        case "mfenced":
            opening, closing = element.attr("open", "(") or "", element.attr("close", ")") or ""
            separator = escape((element.attr("separators", ",") or "")[:1])
            return escape(opening) + separator.join(parts) + escape(closing)
        case "semantics" | "maction":
            return "".join(parts[:1])
    # Two numbers in a row must not become one.
    return "".join(
        rf"\,{part}" if part[:1].isdigit() and before[-1:].isdigit() else part
        for before, part in zip(["", *parts], parts, strict=False)
    )


def escape(text: str) -> str:
    return text.translate(_SYMBOLS)


def _token(element: Element, kind: str) -> str:
    text = element.text.strip(" \t\n")
    if kind in ("mtext", "ms") and text.strip():
        return r"\text{" + re.sub(r"[{}%#&$_]", r"\\\g<0>", text) + "}"
    if _FUNCTIONS.fullmatch(text):
        return f"\\{text} "
    font = _FONTS.get(element.attr("mathvariant") or "", "mathrm" if len(text) > 1 and text.isalpha() else "")
    return f"\\{font}{{{escape(text)}}}" if font else escape(text)


def _group(tex: str) -> str:
    return tex if len(tex) == 1 else f"{{{tex}}}"


def _base(tex: str) -> str:
    """What a script is attached to, in braces unless TeX already reads it as one thing."""
    return tex if re.fullmatch(r".|[\d.]+|\\[A-Za-z]+ ?(?:\{[^{}]*\})?|\([^()]*\)", tex) else f"{{{tex}}}"


def _pairs(parts: list[str]) -> str:
    return "".join(f"{{}}_{{{low}}}^{{{high}}}" for low, high in zip(parts[::2], parts[1::2], strict=False))
