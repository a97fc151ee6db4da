"""The report on a case, and the formats that it is written in."""
