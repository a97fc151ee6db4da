"""The plain types: a case, and what was found of it."""
