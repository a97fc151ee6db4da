"""The parts of confirmatory factor analysis: syntax, likelihood, inference and fit."""
