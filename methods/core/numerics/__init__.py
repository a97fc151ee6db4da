"""Numerical routines that several families use."""
