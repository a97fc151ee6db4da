"""One seeded simulator for each built-in data set."""
