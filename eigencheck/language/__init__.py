"""What claims are written in: symbols, operators, settings and kinds of statement."""

from . import signs_of_constants

signs_of_constants.repair()
