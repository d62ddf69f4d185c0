"""The `cheetah-sim` command."""
