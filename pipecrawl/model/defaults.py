"""The defaults that commands share with the methods of `Folder`."""

DEFAULT_RESULTS = 10
DEFAULT_SIMILARITY = 0.9
