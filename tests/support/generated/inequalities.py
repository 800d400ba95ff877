"""Inequalities on regions. Each has a point of equality, or a sharp constant, that we planted."""

import sympy

from .draws import Number
from .pairs import above, reworded, touching, widened


def sum_of_squares(draw):
    """Squares that all vanish at one point, multiplied out so that they no longer show."""
    names = draw.names(draw.choice((1, 2, 2, 3)))
    point = [draw.signed() for _ in names]
    offsets = [sympy.Symbol(x) - sympy.Rational(at) for x, at in zip(names, point, strict=True)]
    if draw.chance(1 / 3):
        # The zero is then at the root of a number, and mostly irrational.
        offsets[0] = sympy.Symbol(names[0]) ** 2 - sympy.Rational(draw.number())
        given = [f"{names[0]} > 0", *map(draw.around, names[1:], point[1:])]
    else:
        given = map(draw.around, names, point)
    total = 0
    for count in range(1, len(names) + 1):
        mixed = sum(sympy.Rational(draw.signed()) * each for each in offsets[:count])
        total += mixed**2 * (1 + sympy.Symbol(names[0]) ** 2 if draw.chance(1 / 4) else 1)
    first, *others = sympy.expand(total).as_ordered_terms()
    return touching(draw, f"{first}", f"{-sum(others)}", ", ".join(given))


def classical_inequality(draw):
    """Between means and norms. The names are positive, and each is tight somewhere."""
    x, y, w = draw.names(3)
    a, b, power = draw.number(), draw.number(), draw.randint(2, 7)
    u, v = f"({a}*{x})", f"({b}*{y})"
    large, small = draw.choice(
        [
            (f"{u} + {b}/{x}", f"2*sqrt({a * b})"),
            (f"({u} + {v})/2", f"sqrt({u}*{v})"),
            (f"sqrt({u}*{v})", f"2/(1/{u} + 1/{v})"),
            (f"sqrt(({u}^2 + {v}^2)/2)", f"({u} + {v})/2"),
            (f"{u}^3 + {v}^3 + {w}^3", f"3*{u}*{v}*{w}"),
            (f"{u}^2 + {v}^2 + {w}^2", f"{u}*{v} + {v}*{w} + {w}*{u}"),
            (f"({a}^2 + {b}^2)*({x}^2 + {y}^2)", f"({u} + {v})^2"),
            (f"{u}^{power}", f"1 + {power}*({u} - 1)"),
            (f"{u}^3/3 + 2*{v}^(3/2)/3", f"{u}*{v}"),
            (f"abs({u} - {w}) + abs({w} - {v})", f"abs({u} - {v})"),
            (f"max({u}, {v})", f"sqrt({u}*{v})"),
            (f"1/{4 * a}", f"{x}/({x} + {a})^2"),
            (f"{u}^4*{v}^2 + {u}^2*{v}^4 + 1", f"3*{u}^2*{v}^2"),
        ]
    )
    return touching(draw, large, small, ", ".join(f"{each} > 0" for each in (x, y, w)))


def tangent(draw):
    """A function against its tangent or its Taylor polynomial, moved and stretched."""
    x, a, c = draw.name(), draw.number(), draw.signed()
    u, share, slope = f"({a}*({x} - {c}))", draw.share(), draw.number()
    near, past_minus_one = draw.around(x, c), f"{x} > {c - 1 / a}"
    positive, from_zero = f"{x} > {c}", f"{x} >= {c}"
    large, small, given = draw.choice(
        [
            (f"exp({u})", f"1 + {u}", near),
            (f"exp({u})", f"1 + {u} + {u}^2/2", from_zero),
            (f"exp({u})", f"e*{u}", f"{x} real"),
            (f"exp({u})", f"{slope}*(1 + {u} - log({slope}))", f"{x} real"),
            (f"1/(1 + {u})", f"exp(-{u})", past_minus_one),
            (f"cosh({u})", f"1 + {u}^2/2", near),
            (f"exp({u}^2/2)", f"cosh({u})", near),
            (f"log(1 + exp({u}))", f"log(2) + {u}/2", near),
            (u, f"log(1 + {u})", past_minus_one),
            (f"log(1 + {u})", f"{u}/(1 + {u})", past_minus_one),
            (f"log(1 + {u})", f"2*{u}/(2 + {u})", from_zero),
            (f"{u}/e", f"log({u})", positive),
            (f"{u}*log({u})", f"{u} - 1", positive),
            (f"{u}*log({u})", "-1/e", positive),
            (f"1 + {share}*({u} - 1)", f"{u}^{share}", positive),
            (f"cos({u})", f"1 - {u}^2/2", near),
            (u, f"sin({u})", from_zero),
            (f"sin({u})", f"{u} - {u}^3/6", from_zero),
            (f"sin({u})", f"2*{u}/pi", f"{c} <= {x} <= {c} + pi/{2 * a}"),
            (f"tan({u})", u, f"{c} <= {x} < {c} + pi/{2 * a}"),
            ("sqrt(2)", f"sin({u}) + cos({u})", f"{x} real"),
            (u, f"atan({u})", from_zero),
            (u, f"tanh({u})", from_zero),
        ]
    )
    return touching(draw, large, small, given)


def tangent_in_two_variables(draw):
    x, y = draw.names(2)
    u, v = f"({draw.number()}*{x})", f"({draw.number()}*{y})"
    positive, real = f"{x} > 0, {y} > 0", f"{x} real, {y} real"
    large, small, given = draw.choice(
        [
            (f"exp({u})", f"exp({v})*(1 + {u} - {v})", real),
            (f"(exp({u}) + exp({v}))/2", f"exp(({u} + {v})/2)", real),
            (f"{u}*log({u}/{v})", f"{u} - {v}", positive),
            (f"log(({u} + {v})/2)", f"(log({u}) + log({v}))/2", positive),
            (f"exp({u}) + {v}*log({v}) - {v}", f"{u}*{v}", positive),
            (f"(1 + {x})^{y}", f"1 + {x}*{y}", f"{x} > 0, {y} >= 1"),
            (f"1 + {v}^2", f"sin({u})", real),
        ]
    )
    return touching(draw, large, small, given)


def thin_violation(draw):
    """A narrow peak, perhaps far out, that just reaches over the bound or just fails to."""
    x, gap = draw.name(), draw.tiny()
    centre = draw.choice([draw.number(), draw.huge(), draw.tiny(), f"sqrt({draw.number()})", "pi"])
    u = f"({draw.huge()}*({x} - {centre}))"
    peak = draw.choice([f"exp(-{u}^2)", f"1/(1 + {u}^2)", f"max(0, 1 - abs({u}))", f"1/sqrt(1 + {u}^4)"])
    height = draw.choice([draw.number(), draw.positive([x])])
    true, false = (above(draw, f"{height}", f"(1 {sign} {gap})*{height}*{peak}", True) for sign in "-+")
    return reworded(true, false, draw.choice([f"{x} > 0", f"{x} real"]))


def late_violation(draw):
    """The false one fails only at very large or very small values."""
    x, slight, tiny, a = draw.name(), draw.slight(), draw.tiny(), draw.number()
    u, power = draw.choice([x, f"(1/{x})"]), draw.randint(1, 5)
    true, false = draw.choice(
        [
            (f"log({u}) < {u}^{slight}/{slight}", f"{u}^{slight} < {a} + log(1 + {u})/{slight}"),
            (f"{u}/(1 + {tiny}*{u}) < {1 / tiny}", f"{u}/(1 + {tiny}*sqrt({u})) < {1 / tiny}"),
            (f"{u}^{power} < (1 + {u})^{power}", f"{u}^{power} < (1 + (1 - {tiny})*{u})^{power}"),
            (f"log(1 + {u}) < {u} + {a}", f"log(1 + {u}) < {1 / slight} + {a}"),
            (f"exp({tiny}*{u}) > {tiny}*{u}", f"exp({tiny}*{u}) < {1 + a} + {u}^{power}"),
            (f"log(1 + exp(-{a}*{u})) > 0", f"log(1 + exp(-{a}*{u})) > {tiny}"),
            (f"exp({a}*{u})*log(1 + exp(-{a}*{u})) < 1", f"exp({a}*{u})*log(1 + exp(-{a}*{u})) < 1 - {tiny}"),
            (f"atan({a}*{u}) < pi/2", f"atan({a}*{u}) < pi/2 - {tiny}"),
            (f"sqrt({u}^2 + {a}*{u}) < {u} + {a / 2}", f"sqrt({u}^2 + {a}*{u}) < {u} + {a / 2} - {tiny}"),
        ]
    )
    return reworded(true, false, f"{x} > 0")


def closed_end(draw):
    """An increasing function stays strictly between its values at the ends of an open range."""
    x, low, a = draw.name(), draw.number(), draw.number()
    high = low + draw.choice([draw.number(), draw.tiny()])
    shapes = ["{0}^3 + {1}*{0}", "{0}/({0} + {1})", "sqrt({0} + {1})", "log({0} + {1})", "-exp(-{1}*{0})"]
    shape = draw.choice([*shapes, "atan({1}*{0})", "{0} - {1}/{0}"])
    value, inside = shape.format(x, a), f"{low} < {x} < {high}"
    if draw.chance(1 / 2):
        return widened(above(draw, shape.format(high, a), value, True), inside, f"{low} < {x} <= {high}")
    return widened(above(draw, value, shape.format(low, a), True), inside, f"{low} <= {x} < {high}")


def dependent_ranges(draw):
    """`bound` is the least upper bound of `formula` on the domain."""
    x, y, w = draw.names(3)
    a, b, c = draw.number(), draw.number(), draw.number()
    formula, bound, given = draw.choice(
        [
            (f"{y}/{x}", f"{a}", f"{x} > 0, 0 < {y} < {a}*{x}"),
            (f"{x}*{y}", f"{a**2 / 4}", f"0 < {x} < {a}, 0 < {y} < {a} - {x}"),
            (f"{x} + {b}*{y}", f"{a}", f"{y} > 0, {y} < {x} < {a} - {b}*{y}"),
            (f"{a}*{x} + {b}*{y}", f"sqrt({c * (a**2 + b**2)})", f"{x}^2 + {y}^2 < {c}"),
            (f"-{x} - {a}*{y}", f"-2*sqrt({a * c})", f"{x} > 0, {x}*{y} > {c}"),
            (f"{y} - {a}*{x}", f"1/{4 * a}", f"{x} > 0, 0 < {y} < sqrt({x})"),
            (f"{w}/{x}", f"{a * b}", f"{x} > 0, 0 < {y} < {a}*{x}, 0 < {w} <= {b}*{y}"),
            (f"({y} - 1)/{x}", f"{a}", f"{x} > 1, 1 < {y} < {a}*{x} + 1"),
            (f"{y} - {a}*{x}", f"-1 - log({a})", f"{x} > 0, {y} < log({x})"),
            (f"-{x}^2", f"-{a**2}", f"{x} < -{a} or {x} > {a + b}"),
            (f"-({x} - {a})^2", "0", f"{x} real, {x} != {a}"),
        ]
    )
    return reworded(f"{formula} < {bound}", f"{formula} < {bound} - {draw.tiny()}", given)


def integers(draw):
    """True of integers. The false one is about real numbers, or about one more integer."""
    m, j = draw.names(2)
    c, count, share = Number(draw.randint(-40, 40)), draw.randint(2, 9), draw.share()
    if draw.chance(1 / 3):
        u = f"({m} - {c})"
        text, first = draw.choice(
            [(f"2^{u} > {u}^2", 5), (f"{u}^2 > {count}*{u}", count + 1), (f"factorial({u}) > 2^{u}", 4)]
        )
        last = draw.choice(["", f", {m} <= {c + draw.randint(10, 60)}"])
        return widened(text, *(f"{m} integer, {m} >= {c + start}{last}" for start in (first, first - 1)))
    text, given = draw.choice(
        [
            (f"({m} - {c})*({m} - {c + 1}) >= 0", ""),
            (f"abs({m} - {c + share}) >= {min(share, 1 - share)}", ""),
            (f"{m} >= {c + 1}", f", {m} > {c}"),
            (f"{m} + 1 <= {j} + {c}", f", {j} integer, {m} < {j} + {c}"),
            (f"({m} - {c})^{count} >= {m} - {c}", f", {m} > {c}"),
            (f"floor({m} + {c + share}) = {m} + {c}", ""),
            (f"floor(({m} - {c})/2) + floor(({m} - {c} + 1)/2) = {m} - {c}", ""),
            (f"sin({count}*pi*({m} - {c})) = 0", ""),
            (f"cos(pi*({m} - {c}))^2 > {share}", ""),
        ]
    )
    return widened(text, f"{m} integer{given}", f"{m} real{given}")


def monotone(draw):
    """A derivative that is positive beyond a point, and negative just before it."""
    x, a, b = draw.name(), draw.number(), draw.number()
    slope, turn = draw.choice(
        [
            (f"diff({x} + {a**2}/{x}, {x})", f"{a}"),
            (f"diff({b}*{x}^3 - {3 * a * b}*{x}, {x})", f"sqrt({a})"),
            (f"diff({x}*log({x}/{a}), {x})", f"{a}/e"),
            (f"diff(-{x}^{a}*exp(-{b}*{x}), {x})", f"{a / b}"),
            (f"diff(exp({x}) - {1 + a}*{x}, {x})", f"log({1 + a})"),
            (f"diff(-{b}*{x}/({x} + {a})^2, {x})", f"{a}"),
            (f"diff(diff(exp(-{a}*{x}^2), {x}), {x})", f"1/sqrt({2 * a})"),
            (f"diff(diff(-log({a} + {x}^2), {x}), {x})", f"sqrt({a})"),
        ]
    )
    reached = draw.choice([f"{x} >= {turn}", f"{x} > {turn} - {draw.tiny()}"])
    return widened(f"{slope} > 0", f"{x} > {turn}", reached)
