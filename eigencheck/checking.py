"""Judging a statement of one's own."""

from dataclasses import replace

from .check_models import model_scope
from .check_result import Check
from .errors import InputError
from .language.given import read_given
from .language.reading import read_sentence, require_declared, statement_in, unsigned
from .language.regions import region_scope
from .language.statements import Statement
from .language.ties import require_untied
from .verification.direct import mathematical_evidence
from .verification.verdicts import Verdict

_SIGN_MATTERS = (
    "It holds for the absolute values, but {}. Conventions differ on whether Ω and Θ fix the sign, "
    "so write abs() round each formula if sizes alone are meant."
)


def check(statement: str, given: str = "", model: str | None = None) -> Check:
    """Whether `statement` holds at every point that `given` and `model` allow.

    The verdict is `holds` only with a proof, and `refuted` only with a certified counterexample.
    Anything else is `undecided`. Bad input raises `InputError`.

    >>> check("x^2 + 49 > 14*x", given="x > 0").counterexample.point
    {'x': '7'}
    """
    signed = read(statement, given, model)
    result = _judged(statement, signed)
    # Only a typed Ω or Θ has two readings. The signed one implies the other.
    if result.verdict is Verdict.HOLDS or result.disagreement or unsigned(signed) == signed:
        return result
    by_size = _judged(statement, unsigned(signed))
    if by_size.verdict is not Verdict.HOLDS:
        return by_size
    finding = "not with the signs" if result.verdict is Verdict.REFUTED else "the signs were not decided"
    return replace(by_size, verdict=Verdict.UNDECIDED, strength=None, reason=_SIGN_MATTERS.format(finding))


def statement(text: str, given: str = "", model: str | None = None) -> Statement:
    """The statement that `check` judges. Ω and Θ are about absolute values in it."""
    return unsigned(read(text, given, model))


def read(text: str, given: str, model: str | None) -> Statement:
    if isinstance(text, str) and text.strip().endswith((".py", ".tex", ".md")):
        raise InputError(
            f"{text.strip()[-60:]!r} names a file, and not a statement; `eigencheck check` takes a .py file"
        )
    sentence, clauses = read_sentence(text), read_given(given)
    if clauses.limit and not sentence.is_asymptotic:
        raise InputError(
            f"{sentence.relation!r} is exact, so it takes no limit. Leave the limit out of `given`, "
            "or use ->, ~ or a last term such as O(1)"
        )
    if sentence.is_asymptotic and not clauses.limit and model != "power-law":
        raise InputError("the statement is about a limit, and `given` has none; add one, as in 'n -> oo'")
    if model is not None:
        scope = model_scope(model, clauses, sentence)
    else:
        require_declared(sentence, clauses.introduced)
        scope = region_scope(clauses)
    require_untied(found := statement_in(scope, sentence))
    return found


def _judged(text: str, statement: Statement) -> Check:
    return Check.of(text, statement, mathematical_evidence(statement))
