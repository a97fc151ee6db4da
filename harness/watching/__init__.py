"""Capture the statistical calls of unchanged code, and check each against R."""
