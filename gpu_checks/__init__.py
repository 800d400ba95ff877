"""The simulation witness: real regressions on synthetic data, in JAX."""
