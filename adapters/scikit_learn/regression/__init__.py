"""Regression models in scikit-learn."""
