"""The panel protocol of Cheetah-Software."""
