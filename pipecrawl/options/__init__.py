"""What a crawl is asked to do: its settings, its plan and its input files."""
