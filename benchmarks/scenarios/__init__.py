"""One module for each kind of work. Each offers `run(bench)`."""
