"""Regression models in scipy."""
