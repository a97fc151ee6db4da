"""Search generated problems for a disagreement with R, and shrink it."""
