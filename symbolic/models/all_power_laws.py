"""The model of constants that hold over all power laws at once. The best multiple lies between two bounds."""

from collections.abc import Iterator

from eigencheck.language.extras import best_multiple
from eigencheck.language.settings import PowerLaw
from eigencheck.language.statements import Statement

from ..case import Case
from ..core.cases import narrowed
from ..core.domain import Domain
from ..core.growth import Node
from ..theorems import Theorem
from .power_law import best_constant, optima_of


class _BestMultiple(Node):
    """Known only by its bounds. So what fails for every value between them is refuted."""


def families(statement: Statement) -> Iterator[Iterator[Case]]:
    yield _cases(statement)


def _cases(statement: Statement) -> Iterator[Case]:
    setting, unknown = statement.setting, _BestMultiple()
    optima = optima_of(PowerLaw(definitions=setting.definitions))
    (best,) = {
        id(each): each for each in (best_constant.best_multiple(x.risk, x.slope) for x in optima)
    }.values()
    for domain in narrowed(
        Domain(setting.parameters), [unknown >= best.low, unknown < best.high], is_fact=True
    ):
        yield Case(
            domain,
            lambda expr: expr.xreplace({best_multiple: unknown}),
            steps=lambda _: [*optima[0].general_steps(), *best.low_steps, best.high_step],
            theorems=[Theorem.MELLIN, Theorem.MEAN_VALUE],
        )
