"""Random numbers, names, domains and formulas. A formula is text that can stand anywhere as one factor."""

import random
import re
from fractions import Fraction
from typing import NamedTuple

# The paper's names are among them, since without a model they must mean nothing more than the others.
NAMES = ("x", "y", "t", "u", "w", "s", "p", "n", "alpha", "kappa", "lam", "delta")


def _keeping_the_type(name):
    return lambda *operands: Number(getattr(Fraction, name)(*operands))


class Number(Fraction):
    """A fraction that brings its own brackets into an f-string."""

    __add__, __radd__ = map(_keeping_the_type, ("__add__", "__radd__"))
    __sub__, __rsub__ = map(_keeping_the_type, ("__sub__", "__rsub__"))
    __mul__, __rmul__ = map(_keeping_the_type, ("__mul__", "__rmul__"))
    __truediv__, __rtruediv__ = map(_keeping_the_type, ("__truediv__", "__rtruediv__"))
    __neg__, __pow__ = map(_keeping_the_type, ("__neg__", "__pow__"))

    def __format__(self, _):
        if self < 0:
            return f"(-{format(-self).strip('()')})"
        if match := re.fullmatch(r"(1/)?1(0{4,})", str(self)):
            return f"1e{'-' if match[1] else ''}{len(match[2])}"
        return str(self) if self.denominator == 1 else f"({self!s})"


class Approach(NamedTuple):
    """A limit. `large` tends to +∞ and takes every large value. `small` is ±1/`large`."""

    large: str
    small: str
    given: str


class Draw(random.Random):
    def chance(self, probability):
        return self.random() < probability

    def sign(self):
        return self.choice((1, -1))

    def number(self):
        """From 1/5 to 12."""
        return Number(self.randint(1, 12), self.choice((1, 1, 1, 2, 3, 4, 5)))

    def signed(self):
        return self.sign() * self.number()

    def share(self):
        """Strictly between 0 and 1."""
        denominator = self.randint(2, 9)
        return Number(self.randint(1, denominator - 1), denominator)

    def slight(self):
        """From 1/10,000 to 1/10, and so fit for an exponent."""
        return Number(1, self.choice((1, 2, 5, 10)) * 10 ** self.randint(1, 3))

    def signed_slight(self):
        return self.sign() * self.slight()

    def tiny(self):
        """At most 1/100, and often past float64 or past 50 digits."""
        return Number(1, 10 ** self.randint(*self.choice(((2, 8), (9, 30), (31, 120)))))

    def huge(self):
        return 1 / self.tiny()

    def names(self, count):
        return self.sample(NAMES, count)

    def name(self):
        return self.choice(NAMES)

    def around(self, x, point):
        """A range of x that has the point inside it."""
        low, high = point - self.number(), point + self.number()
        below, above = self.choices(("<", "<="), k=2)
        return self.choice(
            [f"{x} real", f"{low} {below} {x}", f"{x} {above} {high}", f"{low} {below} {x} {above} {high}"]
        )

    def anywhere(self, names):
        return ", ".join(self.choice([f"{x} > 0", self.around(x, self.signed())]) for x in names)

    def polynomial(self, names):
        """It is not constant."""
        x, y, a, b = self.choice(names), self.choice(names), self.signed(), self.signed()
        return self.choice(
            [f"({x} + {a})", f"({a}*{x} + {b})", f"({x}*{y} + {a})", f"({a}*{x}^2 + {b}*{y})", f"({a}*{x})"]
        )

    def positive(self, names, algebraic=True):
        """It is positive at all real values of the names."""
        inner, c = self.polynomial(names), self.number()
        shapes = [f"({inner}^2 + {c})", f"({self.choice(names)}^2 + {c})", f"(1/({inner}^2 + {c}))"]
        if algebraic:
            return self.choice([*shapes, f"sqrt({inner}^2 + {c})", f"(abs({inner}) + {c})"])
        return self.choice(
            [*shapes, f"exp({inner})", f"({1 + c} + sin({inner}))", f"log({1 + c} + {inner}^2)"]
        )

    def real(self, names):
        """It is finite at all real values of the names."""
        inner = self.polynomial(names)
        return self.choice([inner, inner, f"({inner}/{self.positive(names)})", self.positive(names)])

    def approach(self, x=None):
        x, c = x or self.name(), self.signed()
        return self.choice(
            [
                Approach(x, f"(1/{x})", f"{x} > {self.number()}, {x} -> oo"),
                Approach(x, f"(1/{x})", f"{x} > 0, {x} -> oo"),
                Approach(f"(-{x})", f"(1/{x})", f"{x} < {c}, {x} -> -oo"),
                Approach(f"(1/{x})", x, f"{x} > 0, {x} -> 0"),
                Approach(f"(1/({c} - {x}))", f"({x} - {c})", f"{x} < {c}, {x} -> {c}"),
                Approach(f"(1/abs({x} - {c}))", f"({x} - {c})", f"{self.around(x, c)}, {x} -> {c}"),
            ]
        )
