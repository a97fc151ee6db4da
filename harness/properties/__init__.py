"""Properties that a right implementation has, which can be checked without R."""
