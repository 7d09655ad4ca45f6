"""Inspects an attrs class, once, into the model."""
