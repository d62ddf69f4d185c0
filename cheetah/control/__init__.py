"""Commanding the legs, and what the operator's commands mean for the body."""
