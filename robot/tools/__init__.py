"""The cheetah-robot command and its tools."""
