"""Convex model-predictive control of the body as one rigid mass (Di Carlo et al., 2018)."""
