"""R, in isolated worker processes."""
