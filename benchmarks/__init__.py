"""Measures pipecrawl and its peers against servers on loopback. Run `python -m benchmarks --help`."""
