"""Match the two sides by label, and judge each cell."""
