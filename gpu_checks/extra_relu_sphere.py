"""Ridge regression on real ReLU features, with data and weights uniform on a sphere.

The test error of each fit is exact. A ReLU is homogeneous, so its second moments on the sphere of radius √d
are those under a Gaussian: the arc-cosine kernel. Label noise is integrated out.
"""

import math

import numpy as np
from scipy.optimize import root

from eigencheck.claims.extras.mei_montanari import RISK, Z
from eigencheck.language import symbols as s
from eigencheck.language.extras import chi, psi1, psi2
from eigencheck.plots import Axis
from eigencheck.theory.arguments import Floats
from eigencheck.theory.task import Task

from .formulas import Scope, per_point
from .question import Question
from .study import Cell, Plan, Sample, Study, measured

TRIALS = {"quick": {6: 512, 24: 64, 96: 32}, "paper": {6: 4096, 24: 1024, 96: 256, 384: 32}}
# k/d and n/d, on both sides of the interpolation threshold.
SHAPES = ((2.0, 3.0), (2.0, 1.0))
PENALTIES = np.array([0.01, 0.03, 0.1, 0.3, 1.0])
# The linear power, the non-linear power and the noise.
TARGETS = {"a linear target": (1.0, 0.0, 0.0), "a noisy, non-linear target": (1.0, 0.25, 0.5)}
# By symmetry each coordinate makes an equally hard target, so a trial averages over several.
DIRECTIONS = 32
TOLERANCE = 0.06

_LINEAR_POWER = 1 / 4
_HIGHER_POWER = 1 / 4 - 1 / (2 * math.pi)


def relu_sphere(question: Question, plan: Plan) -> Study:
    return Study(
        "Ridge regressions on ReLU features, with exact test errors. The size is the dimension d. A target "
        "is one coordinate, with or without a multiple of its absolute value. χ comes from Mei and "
        "Montanari's own equations.",
        {d: [each for shape in SHAPES for each in _samples(plan, d, *shape)] for d in TRIALS[plan.profile]},
        Axis("their ridge λ", "log"),
        Axis(question.label),
        tolerance=TOLERANCE,
        rival=RISK.xreplace({psi1: psi2, psi2: psi1, Z: s.mu1 / s.high_mu}),
    )


def _samples(plan: Plan, d: int, width: float, depth: float) -> list[Sample]:
    random, k, n = plan.random("relu sphere", d, width, depth), round(width * d), round(depth * d)
    trials = np.array(
        [
            errors(_on_the_sphere(random, n, d), _on_the_sphere(random, k, d))
            for _ in range(TRIALS[plan.profile][d])
        ]
    )
    shared = {psi1: width, psi2: depth, s.mu1: _LINEAR_POWER, s.high_mu: _HIGHER_POWER}
    shared_chi = {chi: per_point([their_chi(width, depth, penalty) for penalty in PENALTIES])}
    curve = f"k = {width:g}d, n = {depth:g}d"
    cells = [Cell({"d": d, "k": k, "n": n, "λ": each}, each, curve) for each in PENALTIES]
    samples = []
    for name, powers in TARGETS.items():
        given = dict(zip((s.p1, s.high_p, s.noise), powers, strict=True)) | {
            s.mse_test: measured(trials @ powers)
        }
        # No formula here uses a spectrum.
        scope = Scope(Task([1.0], [1.0]), n, k, given=shared | shared_chi | given)
        samples.append(Sample(name, scope, cells, f"{name.capitalize()}, d = {d}"))
    return samples


def their_chi(width: float, depth: float, penalty: float) -> float:
    """ν₁ν₂, from their two equations, with ν = iy."""
    shapes, linearity = np.array([width, depth]), _LINEAR_POWER / _HIGHER_POWER
    xi = math.sqrt(width * depth * penalty / _HIGHER_POWER)

    def residual(logs: Floats) -> Floats:
        y = np.exp(logs)
        return np.asarray(
            logs - np.log(shapes / (xi + y[::-1] * (1 + linearity / (1 + linearity * y.prod()))))
        )

    solved = root(residual, np.zeros(2))
    if not solved.success:
        raise ArithmeticError(solved.message)
    return -math.exp(solved.x.sum())


def _on_the_sphere(random: np.random.Generator, count: int, d: int) -> Floats:
    normal = random.standard_normal((count, d))
    return np.asarray(normal / np.linalg.norm(normal, axis=1, keepdims=True))


def _arc_cosine(cosines: Floats) -> Floats:
    cosines = np.clip(cosines, -1, 1)
    return np.asarray((np.sqrt(1 - cosines**2) + np.arccos(-cosines) * cosines) / (2 * np.pi))


def errors(points: Floats, weights: Floats) -> Floats:
    """From unit rows, the test error at each penalty for a unit of linear power, non-linear power and noise.

    The two targets' errors add, since the sign of the linear one is taken at random.
    """
    (n, d), k = points.shape, len(weights)
    data = math.sqrt(d) * points
    features = np.maximum(data @ weights.T, 0)
    spectrum, basis = np.linalg.eigh(features.T @ features)
    moments = basis.T @ _arc_cosine(weights @ weights.T) @ basis
    shrink = 1 / (spectrum + n * k / d * PENALTIES[:, None])

    def error(labels: Floats, overlaps: Floats) -> Floats:
        fits = shrink[:, :, None] * (basis.T @ (features.T @ labels))
        return np.asarray(1 + (fits * (moments @ fits - 2 * basis.T @ overlaps)).sum(axis=1).mean(axis=1))

    along, cosines = data[:, :DIRECTIONS], weights[:, :DIRECTIONS]
    mean = math.sqrt(d / math.pi) * math.exp(math.lgamma(d / 2) - math.lgamma((d + 1) / 2))
    spread = math.sqrt(1 - mean**2)
    even = (_arc_cosine(cosines) + _arc_cosine(-cosines) - mean**2 / 2) / spread
    of_noise = 1 + shrink**2 @ (spectrum * moments.diagonal())
    return np.stack(
        [error(along, cosines / 2), error((np.abs(along) - mean) / spread, even), of_noise], axis=1
    )
