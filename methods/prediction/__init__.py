"""Logistic prediction, ROC analysis and the tests that screen predictors."""
