"""Values, labels and files: what every other floor uses."""
