"""Regression models in pingouin."""
