"""Store R's answers, so that a check can run again without R."""
