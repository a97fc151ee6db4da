"""The papers' whole analyses."""
