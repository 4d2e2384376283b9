"""The servers that are crawled. Their logs are the evidence, not what a crawler says of itself."""
