"""The steps of ``select_by_roc``."""
