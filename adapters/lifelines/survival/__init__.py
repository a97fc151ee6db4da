"""Survival models in lifelines."""
