"""The declarations of item response models."""
