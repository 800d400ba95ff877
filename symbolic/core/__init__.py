"""The core that decides: is an explicit real formula zero, what is its sign, and how does it grow?

It knows no paper and no model. Outside the class that it is sound on, it raises `Unknown`.
"""
