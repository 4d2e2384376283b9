"""The checks of an audit, and what they find. The names of the checks are public."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

SLOW_SECONDS = 2
LARGE_BYTES = 2 * 2**20

ERROR, WARNING = "error", "warning"


class Check(StrEnum):
    """The worst come first."""

    severity: str
    label: str
    why: str
    fix: str

    def __new__(cls, name: str, severity: str = "", label: str = "", why: str = "", fix: str = "") -> "Check":
        check = str.__new__(cls, name)
        check._value_, check.severity, check.label, check.why, check.fix = name, severity, label, why, fix
        return check

    DEAD_LINK = (
        "dead-link",
        ERROR,
        "Dead links",
        "Visitors get an error page, or a page loads without an image, a style or a script.",
        "Correct or remove the link. If the page has moved, redirect its old address.",
    )
    SERVER_ERROR = (
        "server-error",
        ERROR,
        "Server errors",
        "The site's own server failed on these addresses.",
        "Look for the cause in the server's log.",
    )
    MALFORMED_LINK = (
        "malformed-link",
        ERROR,
        "Malformed links",
        "No browser can follow these links as they were meant.",
        "Correct the address. A link to another site begins with https://.",
    )
    MISSING_ANCHOR = (
        "missing-anchor",
        ERROR,
        "Missing anchors",
        "The link opens the top of the page instead of the section that it names.",
        "Correct the part after the #, or give the section that id.",
    )
    SOFT_404 = (
        "soft-404",
        ERROR,
        "Soft 404s",
        "The page says that it was not found, but the server reports success, so a check of the status misses it.",
        "Correct or remove the link, and have the server answer 404 for missing pages.",
    )
    BAD_CANONICAL = (
        "bad-canonical",
        ERROR,
        "Bad canonical URLs",
        "Search engines are told to list another address, and that address cannot be listed.",
        "Give each page one rel=canonical, with the final address of a page that may be indexed.",
    )
    MIXED_CONTENT = (
        "mixed-content",
        ERROR,
        "Mixed content",
        "A page on https embeds something over http, which browsers block or may fail to load.",
        "Embed it with https://.",
    )
    BAD_SITEMAP_ENTRY = (
        "bad-sitemap-entry",
        ERROR,
        "Bad sitemap entries",
        "The sitemap sends search engines to addresses that they cannot list.",
        "List only the final addresses of pages that may be indexed.",
    )
    UNVERIFIED_LINK = (
        "unverified-link",
        WARNING,
        "Unverified links",
        "These did not work for the crawler, but they may in a browser, or at another time.",
        "Try each in a browser, and replace those that fail there too.",
    )
    UNCHECKED_LINK = (
        "unchecked-link",
        WARNING,
        "Unchecked links",
        "The crawler was not allowed or not able to check these, so they may or may not work.",
        "Try each in a browser.",
    )
    REDIRECT_CHAIN = (
        "redirect-chain",
        WARNING,
        "Redirect chains",
        "Each redirect makes the visitor wait, and is one more thing that can break.",
        "Link to the final address.",
    )
    MISSING_TITLE = (
        "missing-title",
        WARNING,
        "Missing titles",
        "Tabs, bookmarks and search results have nothing to call the page.",
        "Give the page a title element that says what it is about.",
    )
    DUPLICATE_TITLE = (
        "duplicate-title",
        WARNING,
        "Duplicate titles",
        "Visitors cannot tell these pages apart in search results or among their tabs.",
        "Give each page a title of its own.",
    )
    MISSING_DESCRIPTION = (
        "missing-description",
        WARNING,
        "Missing descriptions",
        "Search results and link previews have to pick some text from the page.",
        "Add a description meta tag with a sentence or two.",
    )
    DUPLICATE_DESCRIPTION = (
        "duplicate-description",
        WARNING,
        "Duplicate descriptions",
        "These pages look alike in search results.",
        "Describe each page in words of its own.",
    )
    DUPLICATE_CONTENT = (
        "duplicate-content",
        WARNING,
        "Duplicate content",
        "Search engines list only one of these pages, and it may not be the one that you want.",
        "Redirect the copies, or give them a rel=canonical that names the page to keep.",
    )
    NOINDEX = (
        "noindex",
        WARNING,
        "Pages marked noindex",
        "Search engines will not list these pages.",
        "If that is not meant, take noindex out of the robots meta tag or the X-Robots-Tag header.",
    )
    ORPHAN = (
        "orphan",
        WARNING,
        "Orphan pages",
        "A sitemap lists these pages, but visitors cannot get to them by following links.",
        "Link to the page, or take it out of the sitemap.",
    )
    BAD_HREFLANG = (
        "bad-hreflang",
        WARNING,
        "Bad hreflang links",
        "Search engines ignore such a link, and may offer the page in the wrong language.",
        "Use a code such as de or en-GB and a final address, and have each version name the others.",
    )
    MISSING_ALT = (
        "missing-alt",
        WARNING,
        "Images without alt text",
        "People who use a screen reader get nothing, or the name of the file.",
        'Describe the image in an alt attribute, or give it alt="" if it is only decoration.',
    )
    SLOW_PAGE = (
        "slow-page",
        WARNING,
        "Slow pages",
        f"The HTML alone took more than {SLOW_SECONDS} s to arrive.",
        "See whether it is slow every time. If so, cache the page or find what delays the server.",
    )
    LARGE_PAGE = (
        "large-page",
        WARNING,
        "Large pages",
        f"The HTML alone is over {LARGE_BYTES >> 20} MB, which is slow to load and to show on a phone.",
        "Split the page, or move inline images and data into files of their own.",
    )
    NEEDS_JAVASCRIPT = (
        "needs-javascript",
        WARNING,
        "Pages that need JavaScript",
        "The audit could not see all the text and links of these pages, and many other robots cannot either.",
        "Crawl with --render auto to audit them. To help other robots, have the server send the text.",
    )


class Finding(NamedTuple):
    check: Check
    url: str
    detail: str
    source: str | None = None
    """The page, style sheet or sitemap that has the link. None if the finding is about the URL itself."""
    text: str = ""
    """The link's text, where it is known."""
    fragments: Sequence[str] = ("",)
    """What follows `url` in the source's links. A dead page is one finding, whichever of its sections they name."""


class Group(NamedTuple):
    """The findings of one check about one URL. For people they are one finding."""

    check: Check
    url: str
    findings: list[Finding]


class AuditRow(NamedTuple):
    check: str
    severity: str
    url: str
    source: str | None
    detail: str
