"""Decisions and parsing. Nothing here does I/O or reads a clock."""
