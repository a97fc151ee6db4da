"""Hypothesis tests in scipy."""
