"""Where any power-law eigensum converges, and its series in κ. It serves `eigencheck sum`."""
