"""The panel protocol between computers, over LCM."""
