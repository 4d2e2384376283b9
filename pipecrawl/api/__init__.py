"""The one door to the crawler, for the command line, the console and Python programs."""
