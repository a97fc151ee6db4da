"""Summaries of the data."""
