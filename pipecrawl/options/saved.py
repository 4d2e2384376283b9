"""Reads pipecrawl.toml, which holds the options that the user does not want to type again."""

import os
import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pipecrawl.errors import InputError
from pipecrawl.model.text import printable
from pipecrawl.options import commands, datfiles, values
from pipecrawl.options.definition import Option, Options, key_of, meant_by, opposite_of
from pipecrawl.options.files import read_input
from pipecrawl.options.lines import MOST_NAMED
from pipecrawl.options.settings import DISPLAY, OPTIONS
from pipecrawl.web.charsets import decode

FILE_NAME = "pipecrawl.toml"
WITH_VARIABLES = ("header", "proxy")
"""These may name environment variables, which are read only when the option is used."""

_VARIABLE = re.compile(r"\$\$|\$\{(\w+)\}|(?<!\w)\$([A-Z_]+)\b|\$", re.ASCII)
_URLS = Option((), lambda url: _url(url), "URL", "")
_SECTIONS: dict[str, Options] = {
    "start": {"urls": _URLS} | OPTIONS | DISPLAY,
    "export": commands.EXPORT,
    "audit": commands.AUDIT,
}
# What people write by mistake, each with the way to write it in TOML.
_HINTS = {
    r"[\u2018-\u201e]": "Use straight quotes.",
    r"[\xa0\u200b]": "The line holds a no-break or invisible space, as after copying from a web page. Type it anew.",
    r'"[^"]*\\': "Put text with a backslash in single quotes.",
    r"=\s*(?:True|False|TRUE|FALSE|yes|no|on|off)\b": "A flag is true or false, in lower case.",
    r"^[^=]*$|^\s*[\w-]+\s*:": 'Each line is key = value, as in same-host = true or exclude = ["*.pdf"].',
    r"=\s*\[?\s*(?!true|false)[^\s\"'\[{\d]|=\s*\d+\s*[A-Za-z]": "Text needs quotes.",
}


@dataclass(frozen=True)
class Saved:
    """Each section holds checked values by their Python names. It is empty if there is no file."""

    path: Path
    start: dict[str, Any] = field(default_factory=dict, repr=False)
    export: dict[str, Any] = field(default_factory=dict)
    audit: dict[str, Any] = field(default_factory=dict)

    def expanded(self, name: str) -> Any:
        """The value of an option of `start`, with the environment's variables filled in."""
        value = self.start[name]
        if name not in WITH_VARIABLES:
            return value
        try:
            filled = [_VARIABLE.sub(_value_of, text) for text in (value if name == "header" else [value])]
            return OPTIONS[name].check(filled if name == "header" else filled[0])
        except ValueError as error:
            raise InputError(f"{self.path}: {name} {error}.", name) from None

    def notice(self, names: list[str]) -> str:
        return f"Using {self.path}: {', '.join(map(key_of, names))}."

    def blamed(self, error: InputError) -> InputError:
        """For an error about an option whose value has come from the file."""
        if str(error).startswith(str(self.path)):
            return error
        return InputError(f"{self.path}, {key_of(error.option or '')}: {error}", error.option)


def read_saved(folder: Path) -> Saved:
    """Checks every section whatever the command, since a key that has slipped into the wrong one would be lost."""
    path = folder / FILE_NAME
    if not os.path.lexists(path):
        return Saved(path)
    document = _parsed(path)
    tables = {name: document.pop(name) for name in ("export", "audit") if isinstance(document.get(name), dict)}
    sections: dict[str, dict[str, Any]] = {}
    mistakes = []
    for section, table in {"start": document, **tables}.items():
        sections[section] = {}
        for key, value in table.items():
            try:
                sections[section][key.replace("-", "_")] = _checked(section, key, value, folder)
            except ValueError as error:
                place = "" if section == "start" else f" in [{section}]"
                mistakes.append(f"{path}: {printable(key[:60])}{place} {str(error).removesuffix('.')}")
    if mistakes:
        raise InputError("\n".join(each if each.endswith("?") else f"{each}." for each in mistakes[:MOST_NAMED]))
    return Saved(path, **sections)


def _value_of(match: re.Match[str]) -> str:
    if match[0] == "$$":
        return "$"
    if (name := match[1] or match[2]) is None:  # What follows may be the rest of a password.
        raise ValueError("has a stray $. Write ${NAME} for an environment variable, and $$ for a dollar sign")
    if not (text := os.environ.get(name, "").strip()):
        raise ValueError(f"names the environment variable {name}, which is not set")
    return text


def _url(value: object) -> datfiles.Seed:
    if "${" in values.string(value):
        raise ValueError("only header and proxy take a variable, so give a login as an Authorization header")
    return datfiles.parse_seed(str(value))


def _parsed(path: Path) -> dict[str, Any]:
    text = re.sub("\r\n?", "\n", decode(read_input(path, "options")))
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise InputError(f"{path} is not valid TOML: its brackets nest too deeply.") from None
    except ValueError as error:
        # The line is not repeated, since it may hold a secret.
        number = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(number[1]) - 1] if number else text.rstrip().rpartition("\n")[2]
        hint = next((f" {hint}" for pattern, hint in _HINTS.items() if re.search(pattern, line[:1000])), "")
        hint = " A key may stand only once; put several values in a list." if "overwrite" in str(error) else hint
        raise InputError(f"{path} is not valid TOML: {error}.{hint}") from None


def _checked(section: str, key: str, value: object, folder: Path) -> Any:
    option = _SECTIONS[section].get(key.replace("-", "_")) if "_" not in key else None
    if option is None or option.only_for:
        raise ValueError(_why_unknown(section, key, value))
    if key == "proxy":
        return values.string(value)
    if not option.is_path:
        try:
            return option.check(value)
        except ValueError as error:
            raise ValueError(f"has a bad URL: {error}" if key == "urls" else error) from None
    if not isinstance(value, str):
        hint = ". To list the seeds here, name the key urls" if key == "seeds" else ""
        raise ValueError(f"needs one file name in quotes{hint}")
    if not value.isprintable():
        raise ValueError("holds a control character. Put a path with backslashes in single quotes")
    if value in ("", "-"):
        return option.read(value)
    final_slash = "/" * value.endswith(("/", os.sep))  # It tells `export` to write a folder.
    return option.read(f"{folder / os.path.expanduser(value)}{final_slash}")  # noqa: PTH111 (Path's own may raise)


def _why_unknown(section: str, key: str, value: object) -> str:
    name = key.replace("-", "_")
    if key in ("dir", "crawl") or ("_" not in key and name in _SECTIONS[section]):
        return "cannot be saved. Give it on the command line"
    if section == "start" and key in _SECTIONS and key != "start":
        return f"must be a section, which begins with the line [{key}]"
    if section == "start" and isinstance(value, dict) and not meant_by(key, ["header"]):
        if meant := meant_by(key, ["export", "audit"]):
            return f"is not a section. Did you mean [{meant}]?"
        return "is not a section. The options of start stand at the top, and the sections are [export] and [audit]"
    if (opposite := _SECTIONS[section].get(opposite_of(name))) and not opposite.metavar:
        return f"is not an option. Write {key_of(opposite_of(name))} = {str(not value).lower()}"
    homes = [other for other, options in _SECTIONS.items() if name in options]
    if homes and section not in homes:
        return f"belongs {'above the first section' if homes[0] == 'start' else f'in [{homes[0]}]'}"
    meant = meant_by(key, list(map(key_of, _SECTIONS[section])))
    return "is not an option. " + (f"Did you mean {meant}?" if meant else f"See: pipecrawl {section} --help")
