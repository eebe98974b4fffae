"""The optimisers, one family a file."""
