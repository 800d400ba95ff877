"""A summand as a combination of the terms that `PowerSum` takes, each with one pole."""

from collections.abc import Iterator
from typing import NamedTuple

import sympy
from sympy import Dummy, Expr, Mul, S, binomial

from eigencheck.language.summands import UnsupportedSummand, split
from eigencheck.language.symbols import alpha, beta, kappa, lam, v2
from eigencheck.language.typesetting import plain

from ...core.growth import Node, moves
from ...core.stops import Unknown

_POLE, _OUTER = Dummy("pole", positive=True), Dummy("outer", positive=True)


class OnePole(NamedTuple):
    """coefficient · μ^a (v²)^b/(μ + pole)^m, where μ = λ^d."""

    coefficient: Expr
    a: Expr
    b: Expr
    m: Expr
    pole: Expr
    d: Expr = S.One

    def margins(self, is_integral: bool) -> Iterator[Expr]:
        """Where these are all positive, its sum, or its integral from 0, is finite and positive."""
        decay = alpha * self.d * self.a + beta * self.b - 1
        yield from (self.pole, decay)
        if is_integral:
            yield alpha * self.d * self.m - decay


def terms_of(summand: Expr) -> list[OnePole]:
    nodes = {node: Dummy(positive=True) for node in summand.atoms(Node)}
    shown = {name: node for node, name in nodes.items()}
    hidden = summand.xreplace(nodes)
    d = _power_of_lam(hidden)
    try:
        parts = _partial_fractions(hidden.xreplace({lam: lam ** (1 / d)}))
        terms = [term for part in parts for term in _with_one_pole(part)]
    except UnsupportedSummand as reason:
        raise Unknown(f"the sum of {plain(summand)} has no known expansion") from reason
    return [OnePole(*(each.xreplace(shown) for each in term._replace(d=d))) for term in terms]


def _brackets(summand: Expr) -> dict[Expr, Expr]:
    """The sums with λ in them that it divides by or takes a root of, with their exponents."""
    powers = (part.as_base_exp() for part in Mul.make_args(sympy.together(summand)))
    return {
        base: exponent
        for base, exponent in powers
        if base.is_Add and base.has(lam) and not (exponent.is_Integer and exponent > 0)
    }


def _power_of_lam(summand: Expr) -> Expr:
    """d, if every such bracket has λ^d alone, and otherwise 1."""
    found = {term.as_coeff_exponent(lam)[1] for base in _brackets(summand) for term in base.args} - {0}
    return found.pop() if len(found) == 1 and all(x.is_Rational and x > 0 for x in found) else S.One


def _poles(summand: Expr) -> dict[Expr, Expr]:
    """p, for each bracket that is a multiple of λ + p."""
    lines = (base for base in _brackets(summand) if base.is_polynomial(lam) and not base.diff(lam).has(lam))
    return {base: sympy.cancel(base.subs(lam, 0) / base.diff(lam)) for base in lines}


def _partial_fractions(summand: Expr) -> list[Expr]:
    """By 1 = ((λ + p) − (λ + p′))/(p − p′), for poles that are plainly apart."""
    poles, orders = _poles(summand), _brackets(summand)
    if len(set(poles.values())) < 2:
        return [summand]
    first, *others = poles
    second = next(each for each in others if poles[each] != poles[first])
    gap = sympy.factor(poles[first] - poles[second])
    if not (gap.is_nonzero and orders[first].is_Integer and orders[second].is_Integer):
        raise Unknown("a summand has two poles that may meet, or a root of one of them")
    whole = sympy.together(summand)
    halves = [whole * first / (first.diff(lam) * gap), -whole * second / (second.diff(lam) * gap)]
    if sympy.together(whole / lam).xreplace({lam: 0, v2: 0}) == 0 and sympy.numer(whole).subs(lam, 0) == 0:
        # A spare factor λ is split in its place. Otherwise the halves are large, and nearly cancel.
        halves = [-halves[0] * poles[second] / lam, -halves[1] * poles[first] / lam]
    return [part for half in halves for part in _partial_fractions(half)]


def _with_one_pole(summand: Expr) -> list[OnePole]:
    poles = _poles(summand)
    pole = next(iter(poles.values()), kappa)
    if pole != kappa:
        if moves(pole):
            raise Unknown("a summand's pole moves in a way that is not known")
        changes = {base: base.diff(lam) * (lam + _POLE) for base in poles}
        summand = sympy.together(summand).xreplace(changes).xreplace({kappa: _OUTER}).xreplace({_POLE: kappa})
    found = []
    for coefficient, term in split(summand):
        restored = coefficient.xreplace({kappa: pole, _OUTER: kappa})
        a, b, m = term.lam_power, term.v2_power, term.pole_order
        if m.is_Integer and m < 0:
            parts = ((binomial(-m, j) * pole ** (-m - j), a + j) for j in range(1 - m))
            found += [OnePole(restored * factor, power, b, S.Zero, S.One) for factor, power in parts]
        else:
            found.append(OnePole(restored, a, b, m, pole if m else S.One))
    return found
