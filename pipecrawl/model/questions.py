"""Links on their way to the caller's `follow` function, and its answers."""

from typing import NamedTuple

UNACCEPTED = 9
"""As the stored role of a link: `follow` has refused it, or has yet to judge it. It then counts as a nofollow link."""

QuestionKey = tuple[int, int]
"""The id of the links' source, and the position of the first. A seed has one question for each of its sitemaps."""

OpenLink = tuple[str, str, str, str, int, int]
"""Target, text, rel, kind, the target's id, and the role that the link has if it is accepted."""


class Answer(NamedTuple):
    key: QuestionKey
    accepted: bytes
    """For each link of the question, 1 or 0."""
