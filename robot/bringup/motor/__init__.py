"""One MIT-frame motor on a bench."""
