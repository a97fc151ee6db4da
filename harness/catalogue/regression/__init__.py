"""The declarations of regression models."""
