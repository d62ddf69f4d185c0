"""The radio receiver."""
