"""Identities on regions: a law of algebra or calculus, filled in with random formulas."""

from .pairs import equal, reworded, widened


def _ingredients(draw, algebraic=True):
    """Names, then two real formulas and two positive ones."""
    names = draw.names(draw.choice((1, 1, 2)))
    real = draw.real if algebraic else draw.polynomial
    return names, real(names), real(names), draw.positive(names, algebraic), draw.positive(names, algebraic)


def algebraic_rewriting(draw):
    names, u, v, p, q = _ingredients(draw)
    left, right = draw.choice(
        [
            (f"({u} + {v})^2", f"{u}^2 + 2*{u}*{v} + {v}^2"),
            (f"{u}^3 - {v}^3", f"({u} - {v})*({u}^2 + {u}*{v} + {v}^2)"),
            (f"{u}/{p} - {v}/{q}", f"({u}*{q} - {v}*{p})/({p}*{q})"),
            (f"1/(1/{p} + 1/{q})", f"{p}*{q}/({p} + {q})"),
            (f"1/(1 + {p})", f"1 - {p} + {p}^2/(1 + {p})"),
            (f"sqrt({p}) - sqrt({q})", f"({p} - {q})/(sqrt({p}) + sqrt({q}))"),
            (f"sqrt({p} + {q} + 2*sqrt({p}*{q}))", f"sqrt({p}) + sqrt({q})"),
            (f"sqrt({u}^2 + 2*{u}*{v} + {v}^2)", f"abs({u} + {v})"),
            (f"sqrt({u}^2 + 1) - {u}", f"1/(sqrt({u}^2 + 1) + {u})"),
            (f"({p}^(1/3) + 1)*({p}^(2/3) - {p}^(1/3) + 1)", f"{p} + 1"),
        ]
    )
    return equal(draw, left, right, draw.anywhere(names), error=f"{draw.tiny()}*{draw.choice((1, p, q))}")


def transcendental_rewriting(draw):
    names, u, v, p, q = _ingredients(draw, algebraic=False)
    left, right = draw.choice(
        [
            (f"log({p}*{q})", f"log({p}) + log({q})"),
            (f"log({p} + {q})", f"log({p}) + log(1 + {q}/{p})"),
            (f"log(1 + exp({u}))", f"{u} + log(1 + exp(-{u}))"),
            (f"log(1/(1 + exp(-{u}))) - log(1 - 1/(1 + exp(-{u})))", u),
            (f"(exp({u}) + exp({v}))^2", f"exp(2*{u}) + 2*exp({u} + {v}) + exp(2*{v})"),
            (f"cosh({u})^2 - sinh({u})^2", "1"),
            (f"tanh({u}/2)", f"2/(1 + exp(-{u})) - 1"),
            (f"{p}^{u}", f"exp({u}*log({p}))"),
            (f"sin({u} + {v})", f"sin({u})*cos({v}) + cos({u})*sin({v})"),
            (f"cos(2*{u})", f"1 - 2*sin({u})^2"),
            (f"sin(3*{u})", f"3*sin({u}) - 4*sin({u})^3"),
            (f"atan({p}) + atan(1/{p})", "pi/2"),
            (f"Gamma({p} + 1)", f"{p}*Gamma({p})"),
        ]
    )
    return equal(draw, left, right, draw.anywhere(names))


def branches(draw):
    """Laws of the form f(u) = g(u) that hold on one side of a point only."""
    x, c, a = draw.name(), draw.signed(), draw.number()
    u = f"({a}*({x} - {c}))"
    text = draw.choice(
        [
            f"sqrt({u}^2) = {u}",
            f"sqrt({u})^2 = {u}",
            f"({u}^4)^(1/4) = {u}",
            f"sqrt({u}^2 + {u}^4) = {u}*sqrt(1 + {u}^2)",
            f"log({u}^2) = 2*log({u})",
            f"exp(log({u})) = {u}",
            f"abs({u}^3) = {u}^3",
            f"max({u}, 0) = {u}",
            f"sign({u}) = 1",
            f"atan({u}) + atan(1/{u}) = pi/2",
            f"sqrt({u}) >= 0",
        ]
    )
    return widened(text, f"{x} > {c}", f"{x} > {c - draw.tiny()}")


def cases(draw):
    """The false one fails on a thin interval, or at one point."""
    x, y = draw.names(2)
    u, v, w = (draw.polynomial([x, y][: draw.randint(1, 2)]) for _ in range(3))
    left, right = draw.choice(
        [
            (f"max({u}, {v}) + min({u}, {v})", f"{u} + {v}"),
            (f"max({u}, {v})", f"({u} + {v} + abs({u} - {v}))/2"),
            (f"min({u}, max({v}, {w}))", f"max(min({u}, {v}), min({u}, {w}))"),
            (f"abs({u})", f"({u} if {u} > 0 else -{u})"),
            (f"min({u}, {v})", f"({u} if {u} <= {v} else {v})"),
            (f"sign({u})*abs({u})", u),
            (f"abs({u} + {v}) + abs({u} - {v})", f"2*max(abs({u}), abs({v}))"),
            (f"max({u}, 0)*max(-{u}, 0)", "0"),
        ]
    )
    c, width = draw.signed(), draw.tiny()
    bump = draw.choice(
        [
            f"max(0, {width} - abs({x} - {c}))",
            f"(1 if {c} < {x} < {c} + {width} else 0)",
            f"({width} if {x} == {c} else 0)",
            f"1 - sign({x} - {c})^2",
        ]
    )
    return equal(draw, left, right, f"{draw.around(x, c)}, {draw.anywhere([y])}", error=bump)


def removable_singularity(draw):
    x, c, a = draw.name(), draw.signed(), draw.signed()
    u, given = f"({a}*({x} - {c}))", draw.around(x, c)
    if draw.chance(1 / 2):
        left, right = draw.choice(
            [
                (f"({x}^2 - {c**2})/({x} - {c})", f"{x} + {c}"),
                (f"({x}^3 - {c**3})/({x} - {c})", f"{x}^2 + {c}*{x} + {c**2}"),
                (f"(sqrt(1 + {u}^2) - 1)/{u}^2", f"1/(sqrt(1 + {u}^2) + 1)"),
                (f"1/(1 + 1/{u}^2)", f"{u}^2/(1 + {u}^2)"),
                (f"(exp(2*{u}) - 1)/(exp({u}) - 1)", f"exp({u}) + 1"),
            ]
        )
        return equal(draw, left, right, given, error=f"{draw.tiny()}/({x} - {c})")
    # Each reaches its bound at the singular point only.
    formula, bound = draw.choice(
        [
            (f"sin({u})/{u}", "1"),
            (f"(1 - cos({u}))/{u}^2", "1/2"),
            (f"(sqrt(1 + {u}^2) - 1)/{u}^2", "1/2"),
            (f"log(1 + {u}^2)/{u}^2", "1"),
            (f"-1/(1 + 1/{u}^2)", "0"),
        ]
    )
    return reworded(f"{formula} <= {bound}", f"{formula} < {bound}", given)


def pole(draw):
    """It holds wherever it has a value, and the false one has a pole just inside its domain."""
    x, c, a = draw.name(), draw.number(), draw.number()
    place, zero = draw.choice(
        [(c, f"({x} - {c})"), (f"sqrt({c})", f"({x}^2 - {c})"), (f"log({1 + c})", f"(exp({x}) - {1 + c})")]
    )
    text = draw.choice(
        [
            f"{a}/{zero}^2 > 0",
            f"{draw.tiny()}/abs({zero}) + {draw.positive([x])} > 0",
            f"1/{zero} + {a} = (1 + {a}*{zero})/{zero}",
            f"1/{zero}^2 + {zero}^2 >= 2",
            f"log({zero}^2) < {zero}^2",
        ]
    )
    return widened(text, f"{x} > {place}", f"{x} > {place} - {draw.tiny()}")


def _with_derivative(draw, x):
    """A function of any real x, and its derivative."""
    a, b, c = draw.signed(), draw.signed(), draw.number()
    u, du = draw.choice([(f"({a}*{x} + {b})", f"{a}"), (f"({a}*{x}^2 + {b})", f"{2 * a}*{x}")])
    function, outer = draw.choice(
        [
            (f"{u}^3", f"3*{u}^2"),
            (f"exp({u})", f"exp({u})"),
            (f"sin({u})", f"cos({u})"),
            (f"cos({u})", f"-sin({u})"),
            (f"atan({u})", f"1/(1 + {u}^2)"),
            (f"tanh({u})", f"1 - tanh({u})^2"),
            (f"sqrt({c} + {u}^2)", f"{u}/sqrt({c} + {u}^2)"),
            (f"log({c} + {u}^2)", f"2*{u}/({c} + {u}^2)"),
            (f"log(1 + exp({u}))", f"1/(1 + exp(-{u}))"),
            (f"(1/({c} + {u}^2))", f"-2*{u}/({c} + {u}^2)^2"),
        ]
    )
    return function, f"(({outer})*{du})"


def derivative(draw):
    x, y = draw.names(2)
    (f, df), (g, dg), (h, dh) = (_with_derivative(draw, name) for name in (x, x, y))
    left, right = draw.choice(
        [
            (f"diff({f}, {x})", df),
            (f"diff({f}*{g}, {x})", f"{df}*{g} + {f}*{dg}"),
            (f"diff({f}*{h}, {x})", f"{df}*{h}"),
            (f"diff(diff({f}*{h}, {x}), {y})", f"{df}*{dh}"),
        ]
    )
    return equal(draw, left, right, draw.anywhere([x, y]))


def definitions(draw):
    """A defined name solves an equation. In the false one it is defined slightly otherwise."""
    x, y = draw.names(2)
    p, u, a = draw.positive([x]), draw.polynomial([x]), draw.number()
    text, meaning = draw.choice(
        [
            (f"{y}^2 + {u}*{y} = {p}", f"(sqrt({u}^2 + 4*{p}) - {u})/2"),
            (f"{y} = {a}/({p} + {y})", f"(sqrt({p}^2 + {4 * a}) - {p})/2"),
            (f"{y}/(1 - {y}) = {p}", f"{p}/(1 + {p})"),
            (f"exp({a}*{y}) = {p}", f"log({p})/{a}"),
            (f"diff({y}, {x}) = {a}*({y} - 1)", f"1 + {draw.signed()}*exp({a}*{x})"),
        ]
    )
    given = f"{draw.anywhere([x])}, {y} := {meaning}"
    return widened(text, given, f"{given} + {draw.tiny()}")
