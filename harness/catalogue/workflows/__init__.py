"""The declarations of the papers' whole analyses."""
