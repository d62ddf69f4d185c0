"""`cheetah-robot doctor`: checks that enable no motor."""
