"""Observations in, differences out: distance, noise and tolerance. All of it is pure."""
