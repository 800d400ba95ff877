"""Symbols that a model brings in for its own use."""

from sympy import Symbol


class Auxiliary(Symbol):
    """It is shown by its name, and is unequal to any symbol of that name in a statement."""
