"""The command line. It imports the API only inside a command, so that `--help` is instant."""

from pipecrawl.cli.app import main

__all__ = ["main"]
