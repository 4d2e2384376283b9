"""The storage process: the one scheduler and the one writer."""
