"""Models for clustered data in statsmodels."""
