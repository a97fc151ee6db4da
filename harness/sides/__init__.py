"""Run the Python side and the R side of a case."""
