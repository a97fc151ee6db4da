"""Graded response models."""
