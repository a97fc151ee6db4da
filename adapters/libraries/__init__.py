"""One adapter for each Python library."""
