"""Compare what two programs, two files or two folders hold."""
