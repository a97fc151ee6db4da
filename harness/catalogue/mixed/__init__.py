"""The declarations of models for clustered and repeated measurements."""
