"""The fields of the Start and Resume forms, made from the options' one definition."""

from typing import NamedTuple

from pipecrawl.options.definition import Option, label_of, shown_value, under_headings
from pipecrawl.options.settings import SECTIONS, options_of
from pipecrawl.ui.wording import NOT_OFFERED

MAIN = {
    "start": ("max_hops", "same_host", "max_pages", "max_per_host", "delay"),
    "resume": ("max_hops", "max_pages", "max_per_host", "delay", "retry_failed"),
}
"""These are always in sight. The others are behind "More options"."""
_NOT_FIELDS = ("seeds", "limits", "no_limits", "again", *NOT_OFFERED)
_FIXED = ("strip_param",)
"""A crawl keeps these for its whole life."""


class Field(NamedTuple):
    name: str
    option: Option

    @property
    def label(self) -> str:
        return label_of(self.name, self.option)

    @property
    def choices(self) -> list[str]:
        """Empty unless the option takes one of a few words."""
        words = (self.option.metavar or "").split("|")
        return words if all(word.islower() for word in words) else []

    @property
    def default(self) -> str:
        return self.text_of(self.option.default)

    def text_of(self, value: object) -> str:
        """What the field holds for that value of its option."""
        if isinstance(value, bool):
            return "on" if value else ""
        if isinstance(value, tuple):
            return "\n".join(value)
        return "" if value is None and self.option.default is None else shown_value(self.option, value)

    def value_of(self, text: str) -> object:
        """The value, still to be checked. An empty field has the option's default."""
        if not self.option.metavar:
            return bool(text)
        return self.option.default if not text else text.splitlines() if self.option.repeatable else text


def of_command(command: str) -> dict[str, Field]:
    left_out = (*_NOT_FIELDS, *_FIXED) if command == "resume" else _NOT_FIELDS
    return {name: Field(name, option) for name, option in options_of(command).items() if name not in left_out}


def more(command: str) -> dict[str, list[Field]]:
    """The fields behind "More options", under their headings."""
    left = {name: field for name, field in of_command(command).items() if name not in MAIN[command]}
    return under_headings(left, SECTIONS)
