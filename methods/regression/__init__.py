"""Generalised linear and multinomial models, their diagnostics and their selection."""
