"""The declarations of summaries of the data."""
