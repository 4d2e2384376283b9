"""One HTTP request, with its deadline, size cap and address guard. `transport.py` is the way in."""
