"""Limits and orders on regions."""

from math import factorial, prod

from .draws import Number
from .pairs import equivalent, of_order, reworded, tending, widened


def _scale(x):
    """Each outgrows every power of the next."""
    faster = [f"exp({x}^2)", f"exp({x})", f"exp(sqrt({x}))", f"exp(log({x})^2)"]
    return [*faster, x, f"exp(sqrt(log({x})))", f"log({x})", f"log(log({x}))", f"log(log(log({x})))"]


def _product(draw, factors):
    return "(" + "*".join(f"{each}^{draw.signed()}" for each in factors) + ")"


def slow_growth(draw):
    """A slight power of one member of the scale beats any product of later ones."""
    x, _, given = draw.approach()
    leader, *later = sorted(draw.sample(_scale(x), draw.randint(2, 3)), key=_scale(x).index)
    rest, power = f"{draw.choice([1, draw.huge(), draw.tiny()])}*{_product(draw, later)}", draw.slight()
    growing, vanishing = f"{leader}^{power}*{rest}", f"{leader}^{-power}*{rest}"
    form, true, false = draw.choice(
        [
            ("{} -> 0", vanishing, growing),
            ("{} -> oo", growing, vanishing),
            ("-{} -> -oo", growing, vanishing),
            ("{} = O(1)", vanishing, growing),
            ("{} = Omega(1)", growing, vanishing),
            ("1 + {} = Theta(1)", vanishing, growing),
            ("1 + {} ~ 1", vanishing, growing),
        ]
    )
    return reworded(form.format(true), form.format(false), given)


def leading_term(draw):
    x, _, given = draw.approach()
    leading = _product(draw, draw.sample([f"exp({x})", x, f"log({x})", f"log(log({x}))"], 2))
    fading = draw.choice([f"{x}^{-draw.share()}", f"1/log({x})", f"exp(-{x})", f"log({x})/{x}"])
    c, weight = draw.number(), draw.choice([draw.signed(), draw.huge()])
    formula = f"{c}*{leading} + {weight}*{leading}*{fading}"
    if draw.chance(1 / 3):
        return equivalent(draw, formula, f"{c}*{leading}", given)
    return of_order(draw, formula, leading, x, given)


def late_growth(draw):
    """The true one seems to grow for a long time. The false one seems bounded for as long."""
    x, _, given = draw.approach()
    huge, main = draw.huge(), _product(draw, [x])
    bounded = draw.choice(
        [f"{huge}*{x}/({x} + {huge})", f"min({x}, {huge})", f"log({x})/(1 + {x}/{huge})", f"{huge}*atan({x})"]
    )
    unbounded = draw.choice(
        [
            f"{draw.choice(_scale(x))}/{huge}",
            f"max(0, {x} - {huge})",
            f"log(1 + {x}/{huge})",
            f"({x} if {x} > {huge} else 0)",
        ]
    )
    form = draw.choice(["{0} + {1} = {0} + O(1)", "{0} + {1} <= {0} + O(1)", "{0} - {1} >= {0} + O(1)"])
    return reworded(form.format(main, bounded), form.format(main, unbounded), given)


def _series(draw, u):
    """A function of u, and its coefficient of each power of u."""
    power = draw.sign() * draw.share()
    return draw.choice(
        [
            (f"exp({u})", lambda j: Number(1, factorial(j))),
            (f"log(1 + {u})", lambda j: Number(-((-1) ** j), j) if j else 0),
            (f"sin({u})", lambda j: Number((-1) ** (j // 2) * (j % 2), factorial(j))),
            (f"cos({u})", lambda j: Number((-1) ** (j // 2) * (1 - j % 2), factorial(j))),
            (f"sinh({u})", lambda j: Number(j % 2, factorial(j))),
            (f"atan({u})", lambda j: Number((-1) ** (j // 2), j) if j % 2 else 0),
            (f"1/(1 - {u})^2", lambda j: Number(j + 1)),
            (f"(1 + {u})^{power}", lambda j: Number(prod(power - i for i in range(j)), factorial(j))),
        ]
    )


def expansion(draw):
    x, h, given = draw.approach()
    a = draw.signed()
    function, coefficient = _series(draw, f"{a}*{h}")
    *kept, dropped = [j for j in range(10) if coefficient(j)][: draw.randint(2, 4)]
    polynomial = " + ".join(f"{coefficient(j) * a**j}*{h}^{j}" for j in kept)
    start, order = f"{function} = {polynomial}", f"{h}^{dropped}"
    false = draw.choice(
        [
            f"{start} + o({order})",
            f"{start} + O({order}/log({x}))",
            f"{start} + O({order}*{x}^{-draw.slight()})",
            f"{start} + {draw.tiny()}*{h}^{dropped - 1} + O({order})",
        ]
    )
    return reworded(f"{start} + O({order})", false, given)


def classical_limit(draw):
    """Each is an indeterminate form, and most cancel in floating point."""
    x, h, given = draw.approach()
    a, b = draw.number(), draw.number()
    formula, limit = draw.choice(
        [
            (f"(1 + {a}*{h})^({b}/{h})", f"exp({a * b})"),
            (f"sqrt({x}^2 + {a}*{x}) - {x}", f"{a / 2}"),
            (f"({x}^3 + {a}*{x}^2)^(1/3) - {x}", f"{a / 3}"),
            (f"exp({b}*{x})*log(1 + {a}*exp(-{b}*{x}))", f"{a}"),
            (f"log(exp({a}*{x}) + {x}^{b})/{x}", f"{a}"),
            (f"({a}^{x} + {b}^{x})^(1/{x})", f"{max(a, b)}"),
            (f"{x}*({1 + a}^(1/{x}) - 1)", f"log({1 + a})"),
            (f"({x}^({a}/{x}) - 1)*{x}/log({x})", f"{a}"),
            (f"log({x})*(log(log({1 + a}*{x})) - log(log({x})))", f"log({1 + a})"),
            (f"exp({x})*(exp(1/{x} + {a}*exp(-{x})) - exp(1/{x}))", f"{a}"),
            (f"sin({a}*{h})/tan({b}*{h})", f"{a / b}"),
            (f"(1 - cos({a}*{h}))/{h}^2", f"{a**2 / 2}"),
            (f"1/{h} - {a}/(exp({a}*{h}) - 1)", f"{a / 2}"),
            (f"{x}*(pi/2 - atan({a}*{x}))", f"{1 / a}"),
            (f"{h}*Gamma({a}*{h})", f"{1 / a}"),
            (f"Gamma({x} + {a})/(Gamma({x})*{x}^{a})", "1"),
            (f"{x}^{a}*zeta({1 + a}, {x})", f"{1 / a}"),
        ]
    )
    return draw.choice([tending, tending, equivalent])(draw, formula, limit, given)


def one_side(draw):
    """The limit from the right, which the limit from the left is not."""
    x, a, b, c = draw.name(), draw.number(), draw.signed(), draw.signed()
    sign, from_that_side = draw.choice([(1, f"{x} > {c}"), (-1, f"{x} < {c}")])
    u = f"({sign * a}*({x} - {c}))"
    text = draw.choice(
        [
            f"{b}*abs({u})/{u} -> {b}",
            f"{b} + exp(-1/{u}) -> {b}",
            f"{b}/(1 + exp(1/{u})) -> 0",
            f"{b} + 1/{u} -> oo",
            f"{b}*atan(1/{u}) -> {b}*pi/2",
            f"sqrt({u}^2 + {u}^4) ~ {u}",
            f"floor({u}) + {b} -> {b}",
            f"({b} if {u} > 0 else {b} + {draw.tiny()}) -> {b}",
            f"min({u}, {u}^2) = O({u}^2)",
        ]
    )
    arrow = f"{x} -> {c}"
    true = draw.choice([f"{from_that_side}, {arrow}", f"{x} real, {arrow}{'+' if sign > 0 else '-'}"])
    return widened(text, true, f"{draw.around(x, c)}, {arrow}")


def moving_variable(draw):
    """y may be anywhere in a range that moves with x."""
    x, y = draw.names(2)
    a, p, slight = draw.number(), draw.number(), draw.slight()
    limit, large = draw.choice([(f"{x} -> oo", x), (f"{x} -> 0", f"(1/{x})")])
    size = f"{large}^{p}"
    below, between = f"0 < {y} < {a}*{size}", f"{size} < {y} < {1 + a}*{size}"
    true, false, bounds = draw.choice(
        [
            (f"{y}/{large}^{p + slight} -> 0", f"{y}/{size} -> 0", below),
            (f"{y} = O({size})", f"{y} = Theta({size})", below),
            (f"{y} = O({size})", f"{y} = O({large}^{p - slight})", below),
            (f"{size} + {y} = Theta({size})", f"{size} + {y} ~ {size}", below),
            (f"log(1 + {y}) = O(log({large}))", f"log({y}) = O(log({large}))", below),
            (f"{y} = Theta({size})", f"{y} ~ {size}", between),
            (f"log({y}) ~ {p}*log({large})", f"log({y}) -> {p}*log({large})", between),
            (f"{y} -> oo", f"{y} = O({large}^{p + a})", f"{y} > {size}"),
            (f"{y} -> 0", f"{y}*{size} -> 0", f"0 < {y} < {a}/{size}"),
            (f"{y} ~ {size}", f"{y} -> {size}", f"{size} < {y} < {size} + {a}"),
        ]
    )
    return reworded(true, false, f"{x} > 0, {bounds}, {limit}")


def fixed_parameter(draw):
    """It holds for each fixed y, and not uniformly, so it fails once y may move with x."""
    x, y = draw.names(2)
    a, p = draw.number(), draw.number()
    text = draw.choice(
        [
            f"{a}/({y}*{x}^{p}) -> 0",
            f"exp(-{a}*{y}*{x}^{p}) -> 0",
            f"{x}^{p}/({a} + {y}*{x}^{p}) = O(1)",
            f"{y} + {a}/{x}^{p} ~ {y}",
            f"{a}*log({y}*{x}^{p}) -> oo",
        ]
    )
    return widened(text, *(f"{x} > 1, {low} < {y} < 2, {x} -> oo" for low in ("0", f"1/{x}^{p}")))


def oscillation(draw):
    x, _, given = draw.approach()
    a, b, p, tiny = draw.number(), draw.number(), draw.number(), draw.tiny()
    phase = draw.choice([f"{b}*{x}", f"pi*{x}", f"{b}*{x}^2", f"{b}*sqrt({x})", f"{b}*log({x})"])
    wave = f"{draw.choice(['sin', 'cos'])}({phase})"
    size = f"{x}^{p}"
    true, false = draw.choice(
        [
            (f"{a} + {wave}/{size} -> {a}", f"{a} + {tiny}*{wave} -> {a}"),
            (f"{a}*{wave}/log({x}) -> 0", f"{a}*{wave} -> 0"),
            (f"{a}*{wave}^2 = O(1)", f"{a}*{wave}^2*log({x}) = O(1)"),
            (f"{size}*{wave} = O({size})", f"{size}*{wave} = o({size})"),
            (f"{size}*(1 + {tiny} + {wave}) = Theta({size})", f"{size}*(1 + {wave}) = Theta({size})"),
            (f"{size}*({1 + a} + {wave}) -> oo", f"{size}*(1 + {wave}) -> oo"),
            (f"{size} + {a}*{wave} ~ {size}", f"{size} + {a}*{wave} -> {size}"),
            (f"exp({a}*{wave}) = Theta(1)", f"{x}^({a}*{wave}) = Theta(1)"),
            (f"{size}*({wave} - 1) <= O(1)", f"{size}*({wave} - 1 + {tiny}) <= O(1)"),
            (f"floor({a}*{x}) = {a}*{x} + O(1)", f"floor({a}*{x}) = {a}*{x} + o(1)"),
        ]
    )
    return reworded(true, false, given)


def along_the_integers(draw):
    m, count, a = draw.name(), draw.randint(1, 9), draw.number()
    text = draw.choice(
        [
            f"{a}*sin({count}*pi*{m}) -> 0",
            f"cos({2 * count}*pi*{m}) + {a}/{m} -> 1",
            f"{m}^{a}*abs(cos({count}*pi*{m})) -> oo",
            f"floor({count}*{m}) + {a} -> {count}*{m} + {a}",
            f"{m}*sin({2 * count}*pi*{m} + {a}/{m}) -> {a}",
        ]
    )
    return widened(text, *(f"{m} {kind}, {m} > 0, {m} -> oo" for kind in ("integer", "real")))


def symbolic_exponent(draw):
    """It holds while a < c, and fails on the boundary a = c."""
    x, a, b = draw.names(3)
    large, _, limit = draw.approach(x)
    c, weight, p = draw.number(), draw.number(), draw.number()
    if draw.chance(1 / 3):
        formula, order = draw.choice(
            [
                (f"{large}^{a} + {weight}*{large}^{b}", f"{large}^max({a}, {b})"),
                (f"1/({large}^{a} + {weight}*{large}^{c})", f"{large}^(-max({a}, {c}))"),
                (f"{large}^{a}/({weight} + {large}^{b})", f"{large}^({a} - max(0, {b}))"),
                (f"sqrt({large}^({2 * p}*{a}) + {weight})", f"{large}^max(0, {p}*{a})"),
                (f"({weight} + {large})^{a}", f"{large}^{a}"),
            ]
        )
        return of_order(draw, formula, order, large, f"{draw.anywhere([a, b])}, {limit}")
    text = draw.choice(
        [
            f"{weight}*{large}^{a} = o({large}^{c})",
            f"{large}^{a}*log({large})^{p} = O({large}^{c})",
            f"{large}^{c} + {weight}*{large}^{a} ~ {large}^{c}",
            f"{large}^({p}*({c} - {a})) -> oo",
            f"log({large})^({a} - {c}) -> 0",
            f"{large}^{p}*exp(({a} - {c})*{large}) = O(1)",
            f"(1 + {weight}/{large}^{c})^({large}^{a}) -> 1",
            f"{large}^{a}/({large}^{a} + {weight}*{large}^{c}) -> 0",
        ]
    )
    low = draw.choice(["", "0 < "])
    return widened(text, f"{low}{a} < {c}, {limit}", f"{low}{a} <= {c}, {limit}")
