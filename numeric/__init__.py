"""The numeric witness: exact sums and exact equations in mpmath, with error bounds."""
