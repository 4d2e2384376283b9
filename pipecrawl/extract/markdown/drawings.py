"""Reads back a formula that KaTeX or MathJax has drawn, where the page has kept neither its TeX nor its MathML."""

import re
import unicodedata

from turbohtml import Element

from pipecrawl.extract.markdown import mathml, tree

_CODE_POINT = re.compile(r"(?![Dd][89A-Fa-f]..$)[0-9A-Fa-f]{2,5}")
_MATHML_NAME = re.compile(
    r"m(?:ath|[ino]|text|space|row|frac|sqrt|root|su[bp]|subsup|under|over|underover|t[rd]|table)"
)


def from_mathjax(drawing: Element) -> str:
    """Both its SVG and its HTML name the MathML element that each part draws, and the code of each character."""
    drawing = drawing.select_one("[data-mml-node=math]") or drawing
    if tex := drawing.attr("data-latex"):
        return tex
    drawing.remove("mjx-surd, :is([data-mml-node=msqrt], [data-mml-node=mroot]) > [data-mml-node=mo]:last-of-type")
    for glyph in drawing.select("[data-c], mjx-c"):
        code = glyph.attr("data-c") or tree.class_of(glyph).partition(" ")[0].removeprefix("mjx-c")
        if _CODE_POINT.fullmatch(code):
            character = chr(int(code, 16))
            # Italic is how TeX sets any letter. Other styles, such as that of the real numbers, have a meaning.
            italic = unicodedata.name(character, "").startswith(("MATHEMATICAL ITALIC", "PLANCK"))
            glyph.text = unicodedata.normalize("NFKC", character) if italic else character
    # Parts are drawn from the top down, while MathML has the base first and then what is below it.
    tree.rename(drawing, "mjx-munderover:has(> mjx-over)", "mjx-mover")
    tree.rename(drawing, "mjx-munderover", "mjx-msubsup")
    upturned = drawing.select("mjx-mover, mjx-mroot")
    for part in drawing.select("*"):
        name = part.attr("data-mml-node") or part.tag.removeprefix("mjx-")
        is_group = name.lower() in ("texatom", "mstyle", "inferredmrow")
        part.tag = name if _MATHML_NAME.fullmatch(name) else "mrow" if is_group else "span"
    drawing.strip_tags("span")
    for part in upturned:
        part.extend(tree.child_elements(part)[::-1])
    for scripts in drawing.select("msubsup"):
        scripts.extend(tree.child_elements(scripts)[:0:-1])
    return mathml.to_tex(drawing)


def from_katex(drawing: Element) -> str:
    """Whatever is not on the line is in a stack, whose levels go from the bottom up, except in a matrix."""
    for node in tree.texts(drawing):
        node.data = mathml.escape(node.data.replace("\u200b", ""))
    for function in drawing.select(".mop:not(:has(.vlist, .mop))"):
        if function.text.isalpha():
            function.text = rf"\operatorname{{{function.text}}}"
    for stack in reversed(drawing.select(".vlist")):
        levels = [level for level in tree.child_elements(stack) if level.text.strip()]
        owner = stack.closest(".mfrac, .msupsub, .sqrt, .op-limits, .mtable, .accent, .katex-accent, [class*=root]")
        if levels and owner is not None:
            stack.text = _stacked(owner, levels)
    return drawing.text


def _stacked(owner: Element, levels: list[Element]) -> str:
    bottom, top = levels[0].text, levels[-1].text
    if owner.has_class("mfrac") and len(levels) == 2:
        return rf"\frac{{{top}}}{{{bottom}}}"
    if "root" in tree.class_of(owner):
        return rf"\sqrt[{bottom}]"
    if owner.has_class("sqrt"):
        return f"{{{bottom}}}" if owner.matches(":has(> [class*=root])") else rf"\sqrt{{{bottom}}}"
    if owner.matches(".accent, .katex-accent"):
        return rf"\overset{{\text{{{top}}}}}{{{bottom}}}" if len(levels) == 2 else bottom
    if owner.has_class("mtable"):
        return r"\begin{matrix}" + r" \\ ".join(level.text for level in levels) + r"\end{matrix}"
    base = next((level for level in levels if level.select_one(":scope > * > .mop:not(.mtight)") is not None), None)
    scripts = [level.text for level in levels if level != base]
    below = owner.select_one(":scope > .vlist-t2") is not None and base != levels[0]
    signs = "_^" if below or len(scripts) > 1 else "^"
    written = "".join(f"{sign}{{{script}}}" for sign, script in zip(signs, scripts, strict=False))
    return (base.text if base is not None else "") + written
