"""Components, exploratory factors and clusters."""
