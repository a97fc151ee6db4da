"""The algorithms of k-means and of Ward's method."""
