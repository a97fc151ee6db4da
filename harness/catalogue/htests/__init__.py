"""The declarations of hypothesis tests."""
