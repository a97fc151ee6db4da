"""The parts of a structural equation model: syntax, estimation, inference and fit."""
