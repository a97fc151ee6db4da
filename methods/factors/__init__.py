"""Principal components, and exploratory and confirmatory factor analysis."""
