"""Compare two tables whose rows and columns may come in any order."""
