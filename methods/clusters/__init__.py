"""Clustering and the measures of its quality."""
