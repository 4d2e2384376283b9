"""What a page holds: its links, its title and its main content."""
