"""Leaves each code block as bare text with its language, and makes API signatures code."""

import re
from itertools import islice, pairwise

from turbohtml import Document, Element, Text

from pipecrawl.extract.markdown import marks, tree

_NUMBERING_CLASS = re.compile(r"line[-_]?n(?:o|r|um)|gutter|^lnt?$|ln-num|blob-num|crayon-num", re.IGNORECASE)
_NUMBERS = re.compile(r"[\d\s.:|]*")
# Hugo and Pygments can write styles in place of classes.
_STYLED_NUMBERS = "span:is([style*=user-select], [style*=padding])"
_LINE_CLASS = re.compile(r"(?:\b|_)line(?:_\w+)?(?!\S)|Line(?:_\w+)?(?!\S)")
_BLOCK_LINES = "div, p, li, tr"

_DECLARED = re.compile(
    r"(?:(?<!\S)(?:language-|lang[-:]|(?:mw-highlight|code)-lang-|highlight-source-)|brush: ?|sourceCode (?!\S*Source))"
    r"([^\s;]+)"
)
_SPHINX = re.compile(r"(?<!\S)highlight-(\S+)")
_ATTRIBUTES = ("data-lang", "data-language", "data-code-language", "data-enlighter-language")
_SAFE_NAME = re.compile(r"[a-z][a-z0-9+#._-]{0,29}")
_KNOWN = re.compile(
    r"bash|c|c\+\+|clojure|console|cpp|csharp|css|dart|diff|dockerfile|elixir|erlang|go|graphql|haskell|html|ini|java"
    r"|javascript|js|json|jsx|julia|kotlin|latex|lisp|lua|makefile|markdown|matlab|md|mermaid|nginx|ocaml|perl|php"
    r"|powershell|py|python|r|ruby|rust|scala|scss|sh|shell|sql|swift|toml|ts|tsx|typescript|vue|xml|yaml|yml|zsh"
)
_ALIASES = {"python3": "python", "py3": "python", "ipython3": "python", "pycon3": "pycon", "plaintext": "text"}
_UNNAMED = {"none", "auto", "default", "undefined", "null", "unknown", "generic", "nohighlight", "plain"}
_PYTHON = re.compile(r"^(?:(?:async )?def \w+\(.*|class \w+(?:\(.*\))?:|from [\w.]+ import .+|import [\w.]+)$", re.M)

_SIGNATURES = ("sig", "descname", "code-header", "member-signature", "method-signature", "func_signature")


def fence_listings(document: Document) -> None:
    """Makes a code block of Doxygen's and CodeMirror's rows, before their comments are taken for a reader's."""
    for listing in document.select("div:is(.fragment, .cm-content, .CodeMirror-code)"):
        if listing.select_one(":scope > :is(div.line, .cm-line), .CodeMirror-line") is None:
            continue
        for number in listing.select("span.lineno"):
            if isinstance(gap := number.next_sibling, Text):
                gap.data = gap.data.removeprefix("\xa0")
        listing.remove(".lineno, .ttc, .CodeMirror-gutter-wrapper")
        if (editor := listing.closest(".cm-editor, .CodeMirror")) is not None:
            editor.remove(".cm-gutters, .CodeMirror-measure")
        for space in [node for node in listing.children if isinstance(node, Text) and node.data.isspace()]:
            space.extract()
        tree.rename(listing, "pre", "div")
        listing.tag = "pre"


def convert(document: Document, classes: tree.Classes) -> None:
    _convert_signatures(classes)
    tree.rename(document, "tt", "code")
    for code in document.select("code:has(br):not(pre *, a *, td *, th *)"):
        # It was not preformatted, so the line ends in its source did not show.
        for node in tree.texts(code):
            node.data = re.sub(r"\n[ \t\n]*", " ", re.sub(r"^\n[ \t\n]*", "", node.data))
        code.tag = "pre"
    if document.select_one("pre, td[class*=code]") is not None:
        _drop_line_numbers(document, classes)
    for block in document.select("pre:not(pre *)"):
        text = marks.scripts_as_text(_text(block)).replace("\r", "").rstrip()
        language = _language(block, text)
        if (label := _language_label(block)) is not None and label.text.strip().lower() == language:
            label.extract()
        block.text = text[text.rfind("\n", 0, len(text) - len(text.lstrip())) + 1 :]
        block.attrs["class"] = f"language-{language}" if language else ""
        if not text:
            block.tag = "div"
    for code in document.select("code:has(sup, sub)"):
        code.text = marks.scripts_as_text(code.text)
    for code in document.select("code + code"):
        # Markdown cannot write two code spans with nothing between them.
        if isinstance(before := code.previous_sibling, Element):
            before.append(Text(code.extract().text))


def _convert_signatures(classes: tree.Classes) -> None:
    for element in classes.select(_SIGNATURES):
        # Older versions of Sphinx mark only the name within the term.
        signature = element.closest("dt") if element.matches(".sig, .descname") else element
        if signature is None or signature.select_one("pre, table") is not None:
            continue
        signature.remove(".headerlink, .viewcode-link")
        for gap in signature.select("br, dd, div"):
            gap.insert_before(Text(" "))
        text = tree.one_line(signature.text)
        signature.clear()
        signature.append(Element("code", None, [Text(text)]))
        if signature.tag == "dt":
            signature.tag = "p"


def _drop_line_numbers(document: Document, classes: tree.Classes) -> None:
    beside = [cell for cell in document.select("td:first-child:has(pre):has(+ td pre)") if _counts_lines(cell)]
    named = classes.select(filter(_NUMBERING_CLASS.search, classes.names))
    for numbers in beside + named:
        if numbers.parent is None or not _NUMBERS.fullmatch(numbers.text):
            continue
        if numbers.parent.closest("pre") is not None:
            if numbers.tag != "code":
                numbers.extract()
        elif numbers.matches("td:has(+ td pre, + td[class*=code])"):
            table = numbers.closest("table") or numbers
            numbers.extract()
            table.attrs["role"] = "presentation"
            if table.select_one("pre") is None:
                table.wrap(Element("pre", {"class": tree.class_of(table)}))
        elif numbers.matches(":has(+ pre, + * pre), pre + :not(pre, :has(pre))") and _counts_lines(numbers):
            numbers.extract()


def _counts_lines(element: Element) -> bool:
    return _are_consecutive(" ".join(element.strings).split())


def _are_consecutive(numbers: list[str]) -> bool:
    if not numbers or not all(number.isdecimal() and len(number) < 8 for number in numbers):
        return False
    first = int(numbers[0])
    return (first == 1 or len(numbers) > 1) and list(map(int, numbers)) == list(range(first, first + len(numbers)))


def _text(block: Element) -> str:
    """The code, with a line end wherever a style sheet would begin a new line."""
    styled = [box for box in block.select(_STYLED_NUMBERS) if box.text.strip().isdecimal()]
    if _are_consecutive([box.text.strip() for box in styled]):
        for box in styled:
            box.extract()
    if block.select_one(f"br, button, {_BLOCK_LINES}, [class*=line i], [data-line]") is None:
        return block.text
    block.remove("button")
    # Line numbers with no telling name are the first of several boxes in each line.
    numbers = [box for box in block.select("div > :first-child:not(:only-child)") if box.text.strip().isdecimal()]
    runs_into_code = any(box.next_sibling is not None and box.next_sibling.text[:1].isalpha() for box in numbers)
    if runs_into_code and _are_consecutive([box.text.strip() for box in numbers]):
        for box in numbers:
            box.extract()
    for line_break in block.select("br"):
        line_break.replace_with(Text("\n"))
    for line in block.select(".line.diff:is(.add, .remove), .ec-line:is(.ins, .del)"):
        (line.select_one("div.code") or line).insert(0, Text("+" if line.matches(".add, .ins") else "-"))
    for part in block.select("table, thead, tbody, tr, ol, ul, td:has(> div)"):
        for gap in [node for node in part.children if isinstance(node, Text) and node.data.isspace()]:
            gap.extract()
    for line in reversed(block.select(f"{_BLOCK_LINES}, [class*=line i], [data-line]")):
        following = line.next_sibling
        if line.matches(_BLOCK_LINES):
            if isinstance(before := line.previous_sibling, Text) and before.data.rpartition("\n")[2].strip():
                before.data += "\n"
        elif not (_is_line(line) and isinstance(following, Element) and _is_line(following)):
            continue
        if not line.text.endswith("\n") and not (isinstance(following, Text) and following.data.startswith("\n")):
            line.append(Text("\n"))
    return block.text


def _is_line(element: Element) -> bool:
    return element.attr("data-line") is not None or _LINE_CLASS.search(tree.class_of(element)) is not None


def _language(block: Element, text: str) -> str:
    """The language that the page names. The code itself is consulted only where Sphinx says "default"."""
    wrappers = [parent for parent in islice(block.ancestors, 7) if isinstance(parent, Element)]
    own = [*block.select(":scope > code")[:1], block]
    labelled = _language_label(block) is not None
    for inner, element in pairwise([block, *own, *wrappers]):
        classes = tree.class_of(element)
        names = [*_DECLARED.findall(classes), *filter(None, map(element.attr, _ATTRIBUTES))]
        if inner.matches(".highlight, .highlighttable"):
            names += _SPHINX.findall(classes)
        if element.matches("figure.highlight"):
            names += filter(_KNOWN.fullmatch, classes.split())
        # Further out, "lang-en" names the language of the prose, so only well-known names are believed.
        trusted = element in own or "highlight" in classes or (labelled and inner == block)
        for name in map(str.lower, names):
            if name == "default" and "highlight-default" in classes:
                return "pycon" if text.lstrip().startswith(">>> ") else "python" if _PYTHON.search(text) else ""
            if _SAFE_NAME.fullmatch(name) and (trusted or _KNOWN.fullmatch(name)):
                return "" if name in _UNNAMED else _ALIASES.get(name, name)
        if element.matches("body, main, article, section, li"):
            break
    hints = " ".join(f"{tree.class_of(element)} {element.attr('lang', '')}" for element in own).lower().split()
    return next((name for hint in hints if _KNOWN.fullmatch(name := hint.removeprefix("src-")) and hint[1:]), "")


def _language_label(block: Element) -> Element | None:
    label = tree.first_element(block.previous_siblings)
    return label if label is not None and label.matches("span[class*=lang]") else None
