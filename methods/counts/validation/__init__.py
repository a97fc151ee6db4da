"""Refit a count model to resamples, and score it on the rows that it has not seen."""
