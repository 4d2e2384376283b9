"""What can be worked out from stored crawls: pages' text, the tree and the history of changes."""
