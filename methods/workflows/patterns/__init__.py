"""The steps of ``retain_patterns``."""
