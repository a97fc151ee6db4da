"""Causes from the two questions: what Python was asked, and what R was."""
