"""What every family returns: a true statement, and a false one that is nearly the same."""

from typing import NamedTuple


class Typed(NamedTuple):
    """The arguments of `ec.check`."""

    text: str
    given: str = ""
    model: str | None = None


class Pair(NamedTuple):
    """Each is `Typed`, or a statement built in Python."""

    true: object
    false: object


def reworded(true, false, given, model=None):
    """Two statements on one domain."""
    return Pair(Typed(true, given, model), Typed(false, given, model))


def widened(text, true, false, model=None):
    """One statement on two domains."""
    return Pair(Typed(text, true, model), Typed(text, false, model))


def equal(draw, left, right, given, model=None, error=None):
    """For equal sides. `error` is not zero at some point of the domain."""
    wrong = f"{right} + {error or draw.sign() * draw.tiny()}"
    if draw.chance(1 / 2):
        return reworded(f"{left} = {right}", f"{left} = {wrong}", given, model)
    return reworded(f"{right} = {left}", f"{wrong} = {left}", given, model)


def above(draw, large, small, strictly):
    """`large` > `small` or `large` ≥ `small`, written from either end."""
    bar = "" if strictly else "="
    return f"{large} >{bar} {small}" if draw.chance(1 / 2) else f"{small} <{bar} {large}"


def touching(draw, large, small, given, model=None):
    """For `large` ≥ `small`, with equality at some point of the domain."""
    gap = draw.tiny()
    true = draw.choice([(small, False), (small, False), (f"{small} - {gap}", True)])
    false = draw.choice([(small, True), (f"{small} + {gap}", False)])
    return reworded(above(draw, large, *true), above(draw, large, *false), given, model)


def tending(draw, formula, limit, given, model=None):
    """For a formula with that finite limit."""
    wrong = f"{limit} + {draw.sign() * draw.tiny()}"
    form = draw.choice(["{} -> {}", "{} -> {}", "{} = {} + o(1)"])
    return reworded(form.format(formula, limit), form.format(formula, wrong), given, model)


def equivalent(draw, left, right, given, model=None):
    """For sides whose ratio tends to 1."""
    return reworded(f"{left} ~ {right}", f"{left} ~ (1 + {draw.signed_slight()})*({right})", given, model)


def of_order(draw, formula, order, growing, given, model=None):
    """For a positive formula that is Θ(`order`), in a limit where `growing` tends to ∞."""
    slow = draw.choice([f"{growing}^{draw.slight()}", f"log({growing})", f"log(log({growing}))"])
    larger, smaller = f"({order})*{slow}", f"({order})/{slow}"
    true, false = draw.choice(
        [
            (f"Theta({order})", f"Theta({larger})"),
            (f"Theta({order})", f"Theta({smaller})"),
            (f"O({order})", f"O({smaller})"),
            (f"Omega({order})", f"Omega({larger})"),
            (f"o({larger})", f"o({order})"),
        ]
    )
    return reworded(f"{formula} = {true}", f"{formula} = {false}", given, model)
