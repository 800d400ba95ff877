"""What claims are written in: symbols, operators, settings and kinds of statement."""
