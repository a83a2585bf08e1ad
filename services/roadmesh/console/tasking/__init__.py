"""Tasks: starting and watching them."""
