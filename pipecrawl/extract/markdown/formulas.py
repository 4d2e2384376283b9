"""Writes each formula once, as TeX between dollar signs."""

import re

from turbohtml import Document, Element, Node, Text

from pipecrawl.extract.markdown import drawings, marks, mathml, tree

# These hold one formula several times over: as glyphs, as a picture, and as MathML for screen readers.
_RENDERING = "span.katex, mjx-container, .mwe-math-element"
_DISPLAYED = ".katex-display, .display, .math-display, [display=block], [display=true], [mode=display]"
_MATHJAX_2_OUTPUT = re.compile(r"\bMathJax(?:_\w+)?\b|MJXc-display")
_MAY_HOLD_TEX = "[class*=mat]:is([class*=math], .arithmatex)"
_TEX_CLASS = re.compile(r"(?<![a-z])(?:math|mathjax|arithmatex)(?![a-z])", re.IGNORECASE)
_TEX_SERVICE = re.compile(r"latex\.php\?|latex\.codecogs\.|/math/render/|mimetex|mathtex|quicklatex")
_TYPESET_PAGE = "data-typesets-tex"

# No formula holds its own opening delimiter, so a failed search ends at the next one and time stays linear.
_DELIMITED = re.compile(
    r"""\\\((?P<inline>(?:[^\\]|\\[^()])+)\\\)
      | \\\[(?P<display>(?:[^\\]|\\[^][])+)\\\]
      | \$\$(?P<doubled>[^$]+)\$\$
      | (?P<environment>\\begin\{(?P<name>(?:equation|align|alignat|gather|multline|eqnarray)\*?)\}
            (?:(?!\\begin\{(?P=name)\}).)+?\\end\{(?P=name)\})
      | (?<![0-9A-Za-z\\$])\$(?![\s$]|[\d.,]+\s+[(A-Za-z]{2})(?P<single>[^$]+)(?<![\s\\])\$(?![0-9A-Za-z])""",
    re.VERBOSE | re.DOTALL,
)
_OPENING = re.compile(r"\$|\\[(\[b]")
_TEX_COMMAND = re.compile(r"\\[a-z]{2,}[{^_]")
_SURELY_TEX = re.compile(r"\\[A-Za-z]{2}|[\^_]\{|(?<![A-Za-z])[A-Za-z0-9][\^_]\w")


def convert_elements(document: Document) -> None:
    """Converts the formulas that markup declares."""
    for script in document.select("script:is([type*=math], [src*=mathjax i], [src*=katex i], #MathJax-script)"):
        kind = script.attr("type") or ""
        if kind.startswith("math/tex"):
            while (shown := tree.first_element(script.previous_siblings)) is not None and _MATHJAX_2_OUTPUT.search(
                tree.class_of(shown)
            ):
                shown.extract()
            script.replace_with(_formula(script.text, "display" in kind))
        elif document.root is not None:
            document.root.attrs[_TYPESET_PAGE] = ""
    for math in document.select("math:not(math *)"):
        _replace_rendering(math, mathml.to_tex(math))
    for drawing in tree.each(document, "svg:has(> g > [data-mml-node=math])", "mjx-math"):
        _replace_rendering(drawing, drawings.from_mathjax(drawing))
    for drawing in document.select("span.katex-html:not(.katex-html *)"):
        _replace_rendering(drawing, drawings.from_katex(drawing))
    for element in tree.each(document, f"span{_MAY_HOLD_TEX}", f"div{_MAY_HOLD_TEX}"):
        if _TEX_CLASS.search(tree.class_of(element)) and element.closest(tree.CODE) is None:
            _convert_source(element)


def convert_custom_elements(document: Document) -> None:
    """Converts GitHub's formulas and prefixed MathML. Their tags have no index, so they are sought in what is kept."""
    for element in list(document.iter_elements(("math-renderer", "mml:math", "m:math"))):
        if element.tag == "math-renderer":
            _convert_source(element)
        elif element.parent is not None and element.tag != "math":
            for part in [element, *element.select("*")]:
                part.tag = part.tag.rpartition(":")[2] or part.tag
                if part.tag in ("mspace", "none", "mprescripts"):
                    # HTML does not let an unknown tag close itself, so it holds what follows it.
                    part.insert_after(*part.children)
            _replace_rendering(element, mathml.to_tex(element))


def _replace_rendering(part: Element, tex: str) -> None:
    whole = part.closest(_RENDERING) or part
    whole = whole.closest("span.katex-display") or whole
    if whole.parent is not None:
        whole.replace_with(_formula(tex, part.matches(_DISPLAYED) or whole.matches(_DISPLAYED)))


def _convert_source(element: Element) -> None:
    """Converts an element whose class says that it holds TeX."""
    if element.select_one(":not(br, .eqno, .eqno *)") is not None:
        return
    number = element.select_one(".eqno")
    tex = "".join(node.data if isinstance(node, Text) else " " for node in element.children).strip()
    if match := _DELIMITED.fullmatch(tex):
        tex, display = _undelimited(match)
    elif "$" not in tex and (_SURELY_TEX.search(tex) or element.matches(".math:is(.inline, .display)")):
        display = element.tag == "div" or element.matches(_DISPLAYED)
    else:
        return
    if number is not None and (label := re.search(r"\((.{1,20})\)", number.text)):
        tex += rf" \tag{{{label[1]}}}"
    element.replace_with(_formula(tex, display))


def convert_images(document: Document) -> None:
    """Converts pictures of formulas, whose alternative text is their TeX."""
    declared = set(document.select("img:is(.math, .latex, .tex, [class*=mwe-math], div.math > *, div.math > p > *)"))
    for image in document.select("img[alt]"):
        alt = (image.attr("alt") or "").strip()
        if alt.startswith(("$", "\\")) and (match := _DELIMITED.fullmatch(alt)):
            image.replace_with(_formula(*_undelimited(match)))
        elif alt and (image in declared or _TEX_COMMAND.search(alt) or _is_typeset(image.attr("src") or "")):
            image.replace_with(_formula(alt, image.closest("div.math") is not None))


def _is_typeset(address: str) -> bool:
    return ("tex" in address or "math" in address) and _TEX_SERVICE.search(address) is not None


def convert_text(document: Document, text: str) -> None:
    """Converts TeX in running text: all of it if the page loads a typesetter, and otherwise what is clearly TeX."""
    typeset = document.select_one(f"html[{_TYPESET_PAGE}]") is not None
    if not typeset and not ("\\" in text or (text.count("$") > 1 and "^" in text)):
        return
    for paragraph in document.select("p:has(> br):not(:has(:not(br)))"):
        # Blog editors put line breaks into long formulas.
        if _DELIMITED.fullmatch(paragraph.text.strip()):
            paragraph.text = " ".join(paragraph.strings)
    for node in [node for node in tree.texts(document) if _OPENING.search(node.data)]:
        if node.parent is None or node.parent.closest(f"{tree.CODE}, {marks.VERBATIM}, .tex2jax_ignore") is not None:
            continue
        data, done = node.data, 0
        for match in _DELIMITED.finditer(data):
            if typeset or _SURELY_TEX.search(match[0]):
                node.insert_before(Text(data[done : match.start()]), _formula(*_undelimited(match)))
                done = match.end()
        node.data = data[done:]


def present(document: Document) -> bool:
    return document.select_one(f'{marks.VERBATIM}[markdown^="$"]') is not None


def _undelimited(match: re.Match[str]) -> tuple[str, bool]:
    """The TeX, and whether it is displayed on a line of its own."""
    inline = match["inline"] or match["single"]
    return inline or match["display"] or match["doubled"] or match["environment"], inline is None


def _formula(tex: str, display: bool) -> Node:
    # The formula is put on one line, where a comment would swallow the rest of it.
    tex = tree.one_line(re.sub(r"(?<![\\\d])%.*", "", tex.replace("% <![CDATA[", "")))
    if styled := re.fullmatch(r"\{\\(?:display|text)style (.*)\}", tex):
        tex = styled[1].strip()
    if not tex:
        return Text("")
    # A reader that knows no formulas must find no tag, link or code in it. TeX ignores the added spaces.
    safe = re.sub(r"<(?=[A-Za-z/!?])|\](?=\()", r"\g<0> ", tex).replace("`", "\u2018")
    if safe.endswith("\\"):
        safe += " {}"
    if display:
        return Element("div", None, [marks.verbatim(f"$${safe}$$", tex)])
    return marks.verbatim(f"${safe}$", tex)
