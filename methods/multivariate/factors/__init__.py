"""Extraction and rotation, for components and factors."""
