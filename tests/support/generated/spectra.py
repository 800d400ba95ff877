"""Statements about any spectrum, derived by hand from equations 2 to 4.

With L = λ/(λ + γ), U = 1 − L, d = Σ L U = z − q, a = n − z and b = k − z, equation 2 is a b = δk/γ.
In kernel regression γ = κ, and it is nκ = κz + δ.
"""

from .pairs import above, equal, equivalent, reworded, tending, widened

_A, _B, _D = "(n - z)", "(k - z)", "(z - q)"
# k times the derivative of γab/k by γ, since γ ∂z/∂γ = −d.
_STIFFNESS = f"({_A}*{_B} + {_D}*({_A} + {_B}))"
_U = "(gamma/(lam + gamma))"


def _model(draw):
    """A model, and its name for the learning threshold."""
    return draw.choice([("kernel", "kappa"), ("random-features", "gamma")])


def _positive(draw):
    quantity = draw.choice(["n", "kappa", "z", "q", "test"])
    return draw.choice([f"{draw.number()}", f"{draw.number()}*{quantity}", f"({draw.number()} + {quantity})"])


def _scaled(draw, *formulas):
    factor = _positive(draw)
    return [f"{factor}*({each})" for each in formulas]


def _narrowing(draw):
    return draw.choice(["", "", "noise = 0", f"n > {draw.number()}", f"delta < {draw.number()}"])


def spectral_identity(draw):
    model, threshold = _model(draw)
    a, b = draw.signed(), draw.signed()
    learned, missed = f"(lam/(lam + {threshold}))", f"({threshold}/(lam + {threshold}))"
    laws = [
        ("n", "z + delta/kappa"),
        ("train", "(1 - z/n)^2*test"),
        ("fitting_ratio", "(delta/(n*kappa))^2"),
        (f"sum({a}*{learned} + {b}*{learned}^2)", f"{a}*z + {b}*q"),
        (f"sum({learned}*{missed})", "z - q"),
        (f"sum(1/(1 + {threshold}/lam))", "n - delta/kappa"),
        (f"sum(v2*{learned}) + sum(v2*{missed})", "sum(v2)"),
        (f"sum(lam*{learned})", f"sum(lam) - {threshold}*z"),
    ]
    if model == "kernel":
        laws += [
            ("test*(n - q)", f"n*(noise + sum(v2*{missed}^2))"),
            ("1/overfitting", f"r + sum({learned}*{missed})/n"),
        ]
    else:
        laws += [
            (f"{_A}*{_B}", "delta*k/gamma"),
            ("kappa/gamma", "1 - z/k"),
            ("data_bias - full_bias", f"sum(v2*{learned}*{missed})*{_D}/(k - q)"),
            ("test", f"n*(sum(v2*{_U}*({_U}*{_B} + {_D})) + noise*({_B} + {_D}))/{_STIFFNESS}"),
        ]
    sides = _scaled(draw, *draw.choice(laws))
    return equal(draw, *sides, _narrowing(draw), model, error=f"{draw.tiny()}*{_positive(draw)}")


def spectral_derivative(draw):
    model, left, right = draw.choice(
        [
            ("kernel", "diff(kappa, delta)", "1/(n - q)"),
            ("kernel", "diff(kappa, n)", "-kappa/(n - q)"),
            ("kernel", "diff(z, delta)", f"-{_D}/(kappa*(n - q))"),
            ("kernel", "diff(z, n)", f"{_D}/(n - q)"),
            ("kernel", "diff(delta, kappa, n)", "n - q"),
            ("kernel", "diff(test, noise)", "overfitting"),
            ("kernel", "diff(bias, delta)", "2*sum(v2*kappa*lam/(lam + kappa)^3)/(n - q)"),
            ("kernel", "sum(lam*diff(kappa, lam))", f"kappa*{_D}/(n - q)"),
            ("random-features", "diff(gamma, delta)", f"k/{_STIFFNESS}"),
            ("random-features", "diff(gamma, n)", f"-gamma*{_B}/{_STIFFNESS}"),
            ("random-features", "diff(gamma, k)", f"-gamma*{_A}*z/(k*{_STIFFNESS})"),
            ("random-features", "diff(test, noise)", f"n*(k - q)/{_STIFFNESS}"),
            ("random-features", "sum(lam*diff(gamma, lam)) + delta*diff(gamma, delta)", "gamma"),
        ]
    )
    return equal(draw, *_scaled(draw, left, right), _narrowing(draw), model)


def spectral_inequality(draw):
    """`large` > `small` > 0, and their ratio comes as near to 1 as one likes."""
    model, threshold = _model(draw)
    bounds = [
        # The ratio nears 1 as δ → 0, on a kernel of large rank or, for q, of small rank.
        ("n", "z"),
        ("z", "q"),
        # And here as δ → ∞.
        ("kappa", "delta/n"),
        ("(delta + sum(lam))/n", "kappa"),
        ("sum(lam)", f"{threshold}*z"),
        ("test", "train"),
        ("1", "r"),
        ("test + 1", "noise + 1"),
    ]
    if model == "kernel":
        bounds += [("overfitting", "1"), ("test", "bias"), ("diff(kappa, delta)", "1/n")]
    else:
        bounds += [("gamma", "kappa"), ("k", "z"), ("min(n, k)", "q"), ("test", "full_bias")]
    large, small = _scaled(draw, *draw.choice(bounds))
    false = draw.choice([(small, large), (large, f"(1 + {draw.slight()})*{small}")])
    return reworded(above(draw, large, small, True), above(draw, *false, True), "", model)


def spectral_sign(draw):
    """Each is strictly positive."""
    model, formula = draw.choice(
        [
            ("kernel", "diff(kappa, delta)"),
            ("kernel", "-diff(kappa, n)"),
            ("kernel", "-diff(q, delta)"),
            ("kernel", "-diff(overfitting, delta)"),
            ("kernel", "diff(fitting_ratio, delta)"),
            ("kernel", "-diff(diff(kappa, delta), delta)"),
            ("kernel", "test - noise"),
            ("random-features", "-diff(gamma, k)"),
            ("random-features", "diff(z, n)"),
            ("random-features", "-diff(z, delta)"),
            ("random-features", "diff(test, noise) - 1"),
        ]
    )
    (scaled,) = _scaled(draw, formula)
    return reworded(f"{scaled} > 0", f"{scaled} <= 0", _narrowing(draw), model)


def ridgeless(draw):
    """It holds on one side of the interpolation threshold only."""
    side, other, left, right = draw.choice(
        [
            ("n < k", "n > k", "z", "n"),
            ("n < k", "n > k", "train", "0"),
            ("n < k", "n > k", "kappa", "gamma*(1 - n/k)"),
            ("n > k", "n < k", "z", "k"),
            ("n > k", "n < k", "train", "(1 - k/n)^2*test"),
            ("n > k", "n < k", "test", f"n/(n - k)*(noise + sum(v2*{_U}))"),
        ]
    )
    factor = f"({draw.number()} + {draw.choice(['n', 'k', 'gamma'])})"
    false = draw.choice([f"delta = 0, {other}", "delta = 0", side])
    return widened(f"{factor}*({left}) = {factor}*({right})", f"delta = 0, {side}", false, "random-features")


def spectral_limit(draw):
    """No limit here is zero."""
    model, _ = _model(draw)
    limits = [
        ("delta -> oo", "test", "noise + sum(v2)"),
        ("delta -> oo", "n*kappa/delta", "1"),
        ("delta -> oo", "z*delta", "n*sum(lam)"),
        ("delta -> oo", "fitting_ratio", "1"),
    ]
    if model == "kernel":
        limits += [
            ("delta -> oo", "kappa - delta/n", "sum(lam)/n"),
            ("delta -> 0", "z", "n"),
            ("delta -> 0", "test/(test + train)", "1"),
            ("n -> oo", "n*kappa", "delta"),
            ("n -> oo", "overfitting", "1"),
        ]
    else:
        limits += [
            ("k -> oo", "kappa/gamma", "1"),
            ("k -> oo", "data_bias/full_bias", "1"),
            ("n < k, delta -> 0", "z", "n"),
            ("n > k, delta -> 0", "z", "k"),
            ("n -> oo", "fitting_ratio", "1"),
        ]
    given, formula, limit = draw.choice(limits)
    c = draw.number()
    return draw.choice([tending, equivalent])(draw, f"{c}*({formula})", f"{c}*({limit})", given, model)
