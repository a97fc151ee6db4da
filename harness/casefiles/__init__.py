"""Find and read case files."""
