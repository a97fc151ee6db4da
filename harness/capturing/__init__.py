"""See the statistical calls that running code makes, and take the question from each."""
