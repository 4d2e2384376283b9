"""Records, states and reasons, which every other package shares."""
