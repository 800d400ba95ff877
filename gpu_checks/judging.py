"""From a statement to its evidence: run its experiment once, then apply the rule to the formula as given."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache

from threadpoolctl import threadpool_limits

from eigencheck.language.evaluation import Unavailable
from eigencheck.language.experiments import Observation
from eigencheck.language.statements import Statement
from eigencheck.language.typesetting import latex
from eigencheck.verification.evidence import Evidence, Kind, Outcome, Step
from eigencheck.verification.witness import Run

from . import display, exponents, features, figures, least_squares, power_laws, proportional, reach, rule
from .display import percent
from .extra_relu_sphere import relu_sphere
from .question import Question, question_of
from .study import Plan, Study

EXPERIMENTS: Mapping[str, Callable[[Question, Plan], Study]] = {
    "errors": proportional.errors,
    "universality": proportional.universality,
    "splits": proportional.splits,
    "mean-predictor": proportional.mean_predictor,
    "inverse-trace": proportional.inverse_trace,
    "resolvent": features.resolvent,
    "given-features": features.given_features,
    "least-squares": least_squares.bias_and_variance,
    "proportional-limit": least_squares.proportional_limit,
    "lemma-10": power_laws.lemma_10,
    "corollary-1": power_laws.corollary_1,
    "figure-1": figures.figure_1,
    "figure-2": figures.figure_2,
    "figure-3": figures.figure_3,
    "figure-4": figures.figure_4,
    "figure-6": exponents.figure_6,
    "figure-8": power_laws.figure_8,
    "figure-9": power_laws.figure_9,
    "best-ridge": figures.best_ridge,
    "gap-rate": reach.gap_rate,
    "heavy-tails": reach.heavy_tails,
    "shared-scale": reach.shared_scale,
    "relu-sphere": relu_sphere,
}


@cache
def study_of(question: Question, plan: Plan) -> Study:
    # At these sizes a second BLAS thread gains little, and on a busy machine it spins for a long time.
    with threadpool_limits(1, "blas"):
        return EXPERIMENTS[question.experiment](question, plan)


@cache
def _rival_stages(question: Question, plan: Plan) -> list[rule.Stage]:
    study = study_of(question, plan)
    return rule.compare(study, question.lhs, study.rival)


def judge(statement: Statement, run: Run) -> Evidence:
    question = question_of(statement)
    if question is None or question.experiment not in EXPERIMENTS:
        return Evidence(Kind.SIMULATION, Outcome.UNDECIDED, "No experiment measures this.")
    plan = Plan(run.profile, run.seed, run.device)
    study = study_of(question, plan)
    try:
        if isinstance(statement, Observation):
            evidence = _observation(statement, study, run)
        else:
            evidence = _estimate(statement, question, plan, run)
    except Unavailable as reason:
        return Evidence(Kind.SIMULATION, Outcome.UNDECIDED, f"The formula was not judged: {reason}.")
    return replace(evidence, steps=[Step(study.method), *evidence.steps], trusted=study.trusted)


def _estimate(statement: Statement, question: Question, plan: Plan, run: Run) -> Evidence:
    study = study_of(question, plan)
    formula = statement.setting.unfold(statement.rhs)
    stages = rule.compare(study, question.lhs, formula)
    first, last, rival = stages[0], stages[-1], _rival_stages(question, plan)
    if point := last.undefined:
        return _undefined(point)
    outcome, reason = rule.decide(stages, study.tolerance, rival)
    tolerance = f"the tolerance of {percent(study.tolerance)}"
    pooled = " on average over each group of points" * any(len(point.members) > 1 for point in last.points)
    if outcome is Outcome.SUPPORTS:
        summary = (
            f"At size {last.size:,} the formula is within {percent(last.gaps.most.max())} of the "
            f"simulated mean{pooled}, inside {tolerance}. At size {first.size} the gap reaches "
            f"{display.worst_gap(first)}."
        )
    else:
        summary = (
            f"At size {last.size:,} the gap reaches {display.worst_gap(last)}, against {tolerance}. {reason}"
        )
    evidence = Evidence(
        Kind.SIMULATION,
        outcome,
        summary.strip(),
        counterexample=display.gap_counterexample(stages) if outcome is Outcome.REFUTES else None,
        resolution=rule.resolution(stages, study.tolerance) if outcome is Outcome.SUPPORTS else None,
    )
    if run.brief:
        return evidence
    control = (
        f"As a control, this wrong formula has a gap of {display.worst_gap(rival[-1])} on the same data."
    )
    return replace(
        evidence,
        steps=[Step(control, latex(study.rival)), *[Step(display.LEGEND)] * (study.x is not None)],
        tables=[display.gap_table(stages)],
        plots=[
            *display.side_by_side(study, last, formula),
            *study.plots,
            display.gap_plot(stages, study.tolerance),
        ],
    )


def _observation(statement: Observation, study: Study, run: Run) -> Evidence:
    sign = 1 if statement.relation == ">" else -1
    lhs, rhs = map(statement.setting.unfold, statement.sides())
    stage = rule.compare(replace(study, gap=lambda left, right: sign * (left - right)), lhs, rhs)[-1]
    if point := stage.undefined:
        return _undefined(point)
    outcome = rule.observe(stage)
    closest = display.closest_call(stage)
    verb = {Outcome.SUPPORTS: "holds", Outcome.REFUTES: "fails"}.get(outcome, "is not resolved")
    evidence = Evidence(
        Kind.SIMULATION,
        outcome,
        f"With {rule.CONFIDENCE:.0%} confidence intervals, the inequality {verb}. {closest.summary}",
        counterexample=closest if outcome is Outcome.REFUTES else None,
    )
    return (
        evidence if run.brief else replace(evidence, tables=[display.sides_table(stage)], plots=study.plots)
    )


def _undefined(point: rule.Point) -> Evidence:
    example = display.counterexample("The formula is not one finite real number here.", point)
    return Evidence(Kind.SIMULATION, Outcome.REFUTES, example.summary, counterexample=example)
