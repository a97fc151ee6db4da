"""The declarations of survival models."""
