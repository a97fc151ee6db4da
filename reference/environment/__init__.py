"""Where R is, and how it gets there."""
