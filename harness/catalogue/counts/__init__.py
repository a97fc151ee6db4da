"""The declarations of count models."""
