"""Regression models in statsmodels."""
