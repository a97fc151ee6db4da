"""Hypothesis tests of one or two columns."""
