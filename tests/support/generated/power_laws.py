"""Statements about λ = i^−α and v² = i^−β, from counting the modes that are learned.

About κ^(−1/α) modes are, while κ is small. So nκ = κz + δ makes κ the larger of n^−α and δ/n, in order.
"""

from .draws import Number
from .pairs import above, equal, equivalent, of_order, reworded, tending, widened

MODEL = "power-law"
_ROUGH = "beta < 2*alpha + 1"
# ∫ dx/(1 + x^α) over x > 0.
_AREA = "(pi/(alpha*sin(pi/alpha)))"


def _exponents(draw):
    """α and β. One time in four β is 2α + 1, where the rate takes a logarithm."""
    alpha = 1 + Number(draw.randint(1, 12), 4)
    beta = 2 * alpha + 1 if draw.chance(1 / 4) else 1 + Number(draw.randint(1, 24), 3)
    return alpha, beta, f"alpha = {alpha}, beta = {beta}"


def _missed(alpha, beta, threshold, power):
    """Σ v² (t/(λ + t))^power, for t = n^`threshold`, as the exponents of n and of log n."""
    if threshold >= 0:
        return Number(0), 0
    return threshold * min((beta - 1) / alpha, power), int(beta - 1 == power * alpha)


def _order(exponents):
    return f"n^{exponents[0]}" + ("*log(n)" if exponents[1] else "")


def _noise(draw):
    """Its clause, and a list of its exponents, which is empty if there is none."""
    if draw.chance(1 / 3):
        return "noise = 0", []
    exponent = -draw.choice([Number(0), draw.number()])
    return f"noise = {draw.number()}*n^{exponent}", [(exponent, 0)]


def rate(draw):
    alpha, beta, exponents = _exponents(draw)
    ridge = Number(draw.randint(-12, 6), 4)
    size = f"{draw.number()}*n^{ridge}"
    rule = draw.choice([size, size, f"Theta({size})", "0"])
    kappa = -alpha if rule == "0" else max(-alpha, ridge - 1)
    z, q = (-kappa / alpha if kappa < 0 else -power * kappa for power in (1, 2))
    noise_clause, noise = _noise(draw)
    missed = _missed(alpha, beta, kappa, 2)
    test = max([missed, *noise])
    # The overfitting coefficient n/(n − q) is bounded, since q/z stays below 1 − c.
    quantities = {
        "kappa": (kappa, 0),
        "z": (z, 0),
        "overfitting - 1": (q - 1, 0),
        "test": test,
        "test - noise": max([missed, *((exponent + q - 1, 0) for exponent, _ in noise)]),
    }
    if rule != "0":
        quantities["train"] = (test[0] + 2 * (ridge - 1 - kappa), test[1])
    formula, order = draw.choice(list(quantities.items()))
    return of_order(draw, formula, _order(order), "n", f"{exponents}, delta = {rule}, {noise_clause}", MODEL)


def rate_with_features(draw):
    """At zero ridge z = min(n, k), so γ has the order of its power −α."""
    alpha, beta, exponents = _exponents(draw)
    growth = draw.choice([draw.share(), Number(1), 1 + draw.share()])
    factor = draw.choice([draw.share(), 1 + draw.number()])
    gamma = -alpha * min(growth, 1)
    noise_clause, noise = _noise(draw)
    once, twice = (_missed(alpha, beta, gamma, power) for power in (1, 2))
    # Narrow, test = (Σ v² U + σ²)·n/(n − k). Wide, it has the order of Σ v² U² + (n/k) Σ v² U + σ².
    is_narrow = (growth, factor) < (1, 1)
    test = max([once, *noise] if is_narrow else [twice, (once[0] + 1 - growth, once[1]), *noise])
    formula, order = draw.choice([("test", test), ("test", test), ("gamma", (gamma, 0))])
    given = f"{exponents}, k = {factor}*n^{growth}, delta = 0, {noise_clause}"
    return of_order(draw, formula, _order(order), "n", given, MODEL)


def symbolic_rate(draw):
    c, share, p = draw.number(), draw.share(), draw.number()
    ridge = f"delta = {c}*n^{share}"
    formula, order, given = draw.choice(
        [
            ("test", "n^(1 - beta)", f"delta = 0, noise = 0, {_ROUGH}"),
            ("test", "n^(-2*alpha)", f"delta = {c}*n^(1 - alpha), noise = 0, beta > 2*alpha + 1"),
            ("test", f"n^({share - 1}*(beta - 1)/alpha)", f"{ridge}, noise = 0, {_ROUGH}"),
            ("test", f"n^(-min(beta - 1, {p}))", f"delta = 0, noise = {c}/n^{p}, {_ROUGH}"),
            ("kappa", f"n^(-min(alpha, {1 + p}))", f"delta = {c}/n^{p}"),
            ("kappa", "n^max(-alpha, b - 1)", f"delta = {c}*n^b, b < {p}"),
            ("overfitting - 1", f"n^({1 - share}/alpha - 1)", ridge),
            ("q", f"n^({1 - share}/alpha)", ridge),
        ]
    )
    return of_order(draw, formula, order, "n", given, MODEL)


def edge_of_a_rate(draw):
    """The false one admits a ridge, a noise or an exponent just past the edge."""
    c, slight, p = draw.number(), draw.slight(), draw.number()
    usual, quiet = f"{c}*test = Theta(n^(1 - beta))", f"noise = 0, {_ROUGH}"
    text, shared, true, false = draw.choice(
        [
            (usual, "delta = 0, noise = 0", _ROUGH, "beta <= 2*alpha + 1"),
            (usual, quiet, "delta = O(n^(1 - alpha))", f"delta = O(n^({1 + slight} - alpha))"),
            (usual, quiet, "delta = o(n^(1 - alpha))", "delta = Omega(n^(1 - alpha))"),
            (usual, f"delta = 0, {_ROUGH}", "noise = O(n^(1 - beta))", f"noise = O(n^({1 + slight} - beta))"),
            (f"{c}*kappa -> 0", "noise = 0", "delta = o(n)", "delta = O(n)"),
            (f"test -> {c}", f"noise = {c}", f"delta = Theta(n^{draw.share()})", "delta = o(n)"),
            (f"kappa = O(n^{p - 1})", "noise = 0", f"delta = O(n^{p})", f"delta = Omega(n^{p})"),
            (f"{c}*r -> 0", "noise = 0", "delta = o(n^(1 - alpha))", "delta = O(n^(1 - alpha))"),
        ]
    )
    return widened(text, f"{shared}, {true}", f"{shared}, {false}", MODEL)


def any_ridge(draw):
    """Bounds that are uniform in the ridge."""
    c, slight = draw.number(), draw.slight()
    true, false = draw.choice(
        [
            ("test = Omega(n^(1 - beta))", f"test = Omega(n^({1 + slight} - beta))"),
            ("kappa = Omega(n^(-alpha))", "kappa = Theta(n^(-alpha))"),
            ("test = O(1)", "test = o(1)"),
            ("overfitting = Theta(1)", f"overfitting -> {c}"),
            ("z = O(n)", f"z = O(n^{1 - slight})"),
        ]
    )
    return reworded(f"{c}*{true}", f"{c}*{false}", f"noise = 0, {_ROUGH}", MODEL)


def leading_constant(draw):
    c, noise, share = draw.number(), draw.number(), draw.share()
    formula, limit, given = draw.choice(
        [
            ("overfitting", "alpha", "delta = 0"),
            ("test", f"alpha*{noise}", f"delta = 0, noise = {noise}"),
            ("test", f"{noise}", f"delta = {c}*n^{share}, noise = {noise}"),
            ("kappa*n^alpha", f"{_AREA}^alpha", "delta = 0"),
            ("q/z", "1 - 1/alpha", f"delta = {c}*n^{share}"),
            ("z*kappa^(1/alpha)", _AREA, f"delta = {c}"),
            ("kappa", f"{c}", f"delta = {c}*n"),
            ("z*kappa", "zeta(alpha)", f"delta = {c}*n^{1 + share}"),
            ("test", f"zeta(beta) + {noise}", f"delta = {c}*n^{1 + share}, noise = {noise}"),
            ("test", f"{noise}/(1 - {share})", f"delta = 0, noise = {noise}, k = {share}*n"),
            ("test", f"{noise}*(alpha + 1/{c})", f"delta = 0, noise = {noise}, k = {1 + c}*n"),
        ]
    )
    given += draw.choice(["", f", alpha = {1 + draw.number()}", f", alpha > {1 + draw.number()}"])
    return draw.choice([tending, equivalent])(draw, f"{c}*{formula}", f"{c}*({limit})", given, MODEL)


def eigensum(draw):
    """Sums against their integrals. The summand falls from 1, so the integral exceeds the sum by about ½."""
    c, slight, power = draw.number(), draw.slight(), draw.randint(1, 4)
    total, area = f"sum({c}*lam/(lam + kappa))", f"{c}*{_AREA}*kappa^(-1/alpha)"
    match draw.randrange(4):
        case 0:
            return equal(draw, f"sum({c}*lam^{power}*v2)", f"{c}*zeta({power}*alpha + beta)", "", MODEL)
        case 1:
            return equal(draw, f"integral({c}*lam/(lam + kappa), 0)", area, "", MODEL)
        case 2:
            false = above(draw, f"(1 - {slight})*{area}", total, True)
            return reworded(above(draw, area, total, True), false, "", MODEL)
    false = draw.choice([f"{area} + o(1)", f"(1 + {slight})*{area} + O(1)", f"{area} + O(n^{-slight})"])
    return reworded(f"{total} = {area} + O(1)", f"{total} = {false}", f"delta = {draw.number()}", MODEL)


def best_rate(draw):
    """With t modes learned, the excess risk is t^−m + t/n, where m = min(β − 1, 2α)."""
    alpha = 1 + draw.number()
    smoothness = 2 * alpha * draw.choice([draw.share(), 1 + draw.share()])
    m = min(smoothness, 2 * alpha)
    formula, exponent = draw.choice([("test - noise", -m / (m + 1)), ("kappa", -alpha / (m + 1))])
    given = f"alpha = {alpha}, beta = {1 + smoothness}, delta = optimal, noise = {draw.number()}"
    return of_order(draw, formula, f"n^{exponent}", "n", given, MODEL)
