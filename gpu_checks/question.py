"""Which experiment a statement calls for. The formula on trial has no say in that, and JAX is not needed."""

from typing import NamedTuple

from sympy import Expr

from eigencheck.language import symbols as s
from eigencheck.language.experiments import Experiment, Observation
from eigencheck.language.operators import FeatureMean
from eigencheck.language.settings import PowerLaw, Spectra
from eigencheck.language.statements import Estimate, Expansion, Statement, Threshold

_ERRORS = {s.mse_test, s.mse_train}
_SPLITS = {s.measured_data_bias, s.measured_data_variance, s.measured_full_bias, s.measured_full_variance}
_LABELS = {
    s.mse_test: "test error",
    s.mse_train: "train error",
    s.mse_train / s.mse_test: "fitting ratio",
    s.measured_data_bias: "bias over data sets",
    s.measured_data_variance: "variance over data sets",
    s.measured_full_bias: "bias over data and features",
    s.measured_full_variance: "variance over data and features",
    s.mean_coefficient: "learned share of the mode",
}


class Question(NamedTuple):
    """`lhs` is what the experiment must measure. `kernel` means k = ∞."""

    experiment: str
    lhs: Expr
    kernel: bool = False
    entries: str = "gaussian"

    @property
    def label(self) -> str:
        return _LABELS.get(self.lhs, str(self.lhs))


def question_of(statement: Statement) -> Question | None:
    setting, lhs = statement.setting, statement.lhs
    if isinstance(setting, Experiment) and isinstance(statement, Estimate | Observation):
        return Question(setting.name, lhs)
    if isinstance(setting, Spectra) and isinstance(statement, Estimate):
        name = _experiment_on(setting, lhs, statement.entries == "gaussian")
        return Question(name, lhs, setting.kernel, statement.entries) if name else None
    if isinstance(setting, PowerLaw) and setting.noise == "relative":
        if isinstance(statement, Expansion) and lhs == s.test and setting.ridge == "fixed-ratio":
            return Question("lemma-10", s.mse_test)
        if isinstance(statement, Threshold):
            return Question("corollary-1", lhs)
    return None


def _experiment_on(setting: Spectra, lhs: Expr, gaussian: bool) -> str | None:
    if setting.limit or setting.teacher:
        return None
    of_errors = bool(lhs.free_symbols) and lhs.free_symbols <= _ERRORS
    if setting.ridgeless:
        if lhs == s.inverse_trace and gaussian and (setting.kernel or setting.side == "wide"):
            return "inverse-trace"
        if setting.kernel and lhs in (s.measured_post_bias, s.measured_post_variance):
            return "least-squares"
        return "proportional-limit" if setting.kernel and lhs == s.mse_test and gaussian else None
    if setting.side:
        return None
    if s.realised_lam in dict(setting.definitions):
        return "given-features" if gaussian and (of_errors or lhs == s.mean_coefficient) else None
    if of_errors:
        return "errors" if gaussian else "universality"
    if lhs == s.mean_coefficient:
        return "mean-predictor"
    if setting.kernel:
        return None
    return "resolvent" if isinstance(lhs, FeatureMean) else "splits" if lhs in _SPLITS else None
