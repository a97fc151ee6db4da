"""Run both sides, compare, explain, record and report."""
