"""What an element's class or id suggests that it is. A name is only a hint: what the element holds decides."""

import re
from enum import Enum, auto
from functools import lru_cache


class Kind(Enum):
    COMMENTS = auto()
    SMALL_PRINT = auto()
    """Footers and pop-ups, which may be longer than a short page's own text."""
    EXTRA = auto()
    """Boxes beside the text, which have paragraphs of their own."""
    MENU = auto()
    """Navigation that a tag or a role declares. No name is that certain."""
    CONTROL = auto()
    """Links, controls and labels, with few other words."""
    CONTENTS = auto()


_WORDS = {
    Kind.COMMENTS: "comments? commentlist disqus respond reviews",
    Kind.SMALL_PRINT: "footer cookies? consent gdpr",
    Kind.EXTRA: r"related\w* recommend(?:ed|ations?) popular trending upsell newsletter subscribe signup"
    r" modal popup popover dialog drawer share sharing sharedaddy social bio about.(?:the.)?author author.(?:box|info)"
    r" sidebar disclaimer advert\w* ^ads?$ ad.(?:slot|unit|container|wrapper|banner) promo cta filters? facets?",
    Kind.CONTROL: "(?:top|main|site|sub|side)?(?:nav|menu)(?:bar|igation|header|footer)? breadcrumbs? masthead"
    " pagination pager logo tagline skip toolbar tags categories actions btn buttons? search login cart"
    " meta byline author avatar date timestamp tooltip feedback edit.?(?:this|page|link|section) updated prev next"
    " (?:message|post|user|entry).{1,2}signature user.?(?:extras|title|banner|stats) postprofile reactions?",
    Kind.CONTENTS: "toc table.of.contents?",
}
_NAMES = {kind: re.compile(rf"(?<![a-z])(?:{words.replace(' ', '|')})(?![a-z])") for kind, words in _WORDS.items()}
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
# A state or a topic, as in "has-sidebar" and "tag-cookies"; a utility class; or a name that speaks for content.
_HARMLESS = re.compile(
    r"accordion|admonition|anchor|faq|footnote|result|sidebar-title"
    r"|(?:^|[-_])(?:has|no|with|without|is|tag|category|language)[-_]|(?:enabled|false)$|[:\[]"
)


@lru_cache(4096)
def kind_of(names: str) -> Kind | None:
    return next(filter(None, map(_kind_of_one, names.split())), None)


@lru_cache(4096)
def _kind_of_one(name: str) -> Kind | None:
    name = _HUMP.sub("-", name).lower()
    kind = next((kind for kind, pattern in _NAMES.items() if pattern.search(name)), None)
    return None if kind is None or _HARMLESS.search(name) else kind
