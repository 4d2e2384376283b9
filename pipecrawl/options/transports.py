"""Whether the chosen transport can be used on this machine. It imports neither."""

from importlib.util import find_spec

from pipecrawl.errors import InputError


def require_installed(transport: str) -> None:
    if transport == "curl" and not find_spec("pycurl"):
        raise InputError(
            '--transport curl needs pycurl, which is not installed. In a checkout: pip install ".[curl]"'
            " Or give --transport requests.",
            "transport",
        )
