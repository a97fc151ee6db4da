"""ROC curves, and the cross-validation of binary models."""
