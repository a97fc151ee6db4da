"""Count regression, the search over its models, and their validation."""
