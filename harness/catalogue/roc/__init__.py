"""The declarations of ROC analysis."""
