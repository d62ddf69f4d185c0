"""A runner's parameters, and their values as people type them."""
