"""What can be measured on a design's regressions. Each is a mean over trials, and formulas combine them."""

from typing import Any

from sympy import Expr, Symbol, Tuple, sympify

from .operators import FeatureMean, Operator
from .symbols import declare

test_error = declare("test_error", r"\mathrm{Err}", "mean squared error on a test label, noise included")
train_error = declare(
    "train_error", r"\mathrm{Err}_{\mathrm{tr}}", "mean squared error on the training labels"
)
risk = declare("measured_risk", "R", "test error less the noise of the test label")
bias = declare("measured_bias", "B", "risk of the predictor averaged over the label noise")
variance = declare("measured_variance", "V", "what label noise adds to the risk")
bias_over_data = declare(
    "bias_over_data", r"B_{\mathrm{data}}", "risk of the predictor averaged over training sets"
)
learned_share = declare(
    "learned_share", r"\mathcal{L}_i", "mean fitted coefficient of mode i, over the true one"
)
OF_FITS = (test_error, train_error, risk, bias, variance, bias_over_data, learned_share)

sample_lam = declare("sample_lam", r"\hat\lambda", "an eigenvalue of a random matrix", nonnegative=True)


class SampleMean(Operator):
    """Of f(`sample_lam`): entry (i, i) of the mean of f(XᵀX/n). Inside a `ModeSum` it gives traces."""

    def _latex(self, printer: Any) -> str:
        return rf"\mathbb{{E}}\left[{printer._print(self.operand)}\right]_{{ii}}"


class KernelTrace(Operator):
    """Of f(`sample_lam`): the mean of Σ f over the nonzero eigenvalues of the kernel matrix."""

    def _latex(self, printer: Any) -> str:
        return rf"\mathbb{{E}} \operatorname{{Tr}}\left[{printer._print(self.operand)}\right]"


OF_MATRICES = (SampleMean, KernelTrace, FeatureMean)


class OverSweep(Operator):
    """Combines the points of one size and design that meet `where`, and agree with this one in `held`."""

    def __new__(cls, operand: Expr, held: tuple[Symbol, ...] = (), where: Any = True) -> "OverSweep":
        node: OverSweep = Expr.__new__(
            cls, sympify(operand, strict=True), Tuple(*held), sympify(where, strict=True)
        )
        return node

    def _latex(self, printer: Any) -> str:
        return rf"\mathrm{{{type(self).__name__.lower()}}}\left[{printer._print(self.operand)}\right]"


class Mean(OverSweep):
    """`Mean(bias, (alpha,), Eq(ridge, 0))` is the bias at zero ridge, for this point's α."""


class Least(OverSweep):
    """`Least(test_error, (n, k))` is the test error at the best of the swept ridges."""
