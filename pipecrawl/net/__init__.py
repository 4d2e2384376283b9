"""One HTTP request, with its deadline, size cap and address guard."""
