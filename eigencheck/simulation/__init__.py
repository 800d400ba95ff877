"""Real ridge regressions on Gaussian data, in JAX. `run.simulate` is the way in."""
