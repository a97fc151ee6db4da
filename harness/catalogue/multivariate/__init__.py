"""The declarations of components, factors and clusters."""
