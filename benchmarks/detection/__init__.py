"""Measure what the harness catches, what it says of it, and how often it cries wolf."""
