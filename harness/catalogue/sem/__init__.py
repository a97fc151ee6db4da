"""The declarations of structural equation models."""
