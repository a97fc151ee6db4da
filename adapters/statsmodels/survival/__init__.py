"""Survival models in statsmodels."""
