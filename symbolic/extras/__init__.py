"""Proofs of the results that go past the paper."""
