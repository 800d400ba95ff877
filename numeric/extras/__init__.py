"""Computations for the results that go past the paper."""
