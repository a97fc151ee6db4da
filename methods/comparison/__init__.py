"""Multinomial models and their comparison by information criteria."""
