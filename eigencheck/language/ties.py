"""A typed derivative moves one name, and an equation in `given` may seem to move others with it."""

from sympy import Eq, Symbol

from ..errors import InputError
from .operators import Slope
from .settings import Region, Setting
from .statements import Statement
from .symbols import delta, gamma, k, kappa, n
from .typesetting import plain


def require_untied(statement: Statement) -> None:
    setting = statement.setting
    orders = [statement.allowance] if statement.is_asymptotic else []
    for formula in (*statement.sides(), *orders, *setting.given):
        for slope in sorted(setting.unfold(formula).atoms(Slope), key=str):
            _require_one_meaning(slope, setting)


def _require_one_meaning(slope: Slope, setting: Setting) -> None:
    """Given k = 2n, a derivative by n may be meant to hold k, or to move it."""
    x = slope.variable
    if slope.held or slope.operand.atoms(Symbol) <= {x}:
        return
    for equation in (each for condition in setting.given for each in condition.atoms(Eq)):
        names = equation.free_symbols | setting.unfold(equation.lhs - equation.rhs).free_symbols
        # Equation 2 moves κ and γ with each of its inputs.
        moved = {x, kappa, gamma} if x in (n, k, delta) else {x}
        if names & moved and names != {x} and not equation.has(Slope):
            choice = "Set the other name alone on the left, as in y = 1 - x"
            if not isinstance(setting, Region):
                choice = "Name those to hold, as in diff(f, n, k, delta), and write out any chain rule"
            raise InputError(
                f"{plain(equation)} ties {plain(x)} to another name, which the derivative by {plain(x)} "
                f"would not move. {choice}"
            )
