"""Find why the two sides differ, and prove it."""
