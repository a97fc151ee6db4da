"""The workflow that decides how many dietary patterns to retain."""
