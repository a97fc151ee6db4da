"""Hypothesis tests in statsmodels."""
