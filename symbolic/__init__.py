"""The symbolic witness: derivations in SymPy, with every parameter left symbolic."""
