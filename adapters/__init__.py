"""Turn a Python result into named quantities."""
