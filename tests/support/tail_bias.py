"""The bias of a shortened tail, from regressions that share their data with an explicit spectrum."""

import numpy as np
from scipy import special, stats

import eigencheck as ec
from eigencheck.simulation.tail import rounded_size, shortened

EXPLICIT = 10**5


def _grams(data, eigenvalues, power):
    """X D Xᵀ for D = Λ, Λ², V² and ΛV²: all that the errors need once the target's signs are averaged."""
    scaled = (
        data * np.sqrt(d, dtype=data.dtype) for d in (eigenvalues, eigenvalues**2, power, eigenvalues * power)
    )
    return np.array([matrix @ matrix.mT for matrix in scaled], float)


def _errors(grams, power, noise, ridge):
    kernel, squared, signal, cross = grams
    identity = np.eye(kernel.shape[-1])
    inverse = np.linalg.inv(kernel + ridge * identity)
    dual = inverse @ (signal + noise * identity) @ inverse
    test = np.sum(dual * squared - 2 * inverse * cross, axis=(1, 2)) + power + noise
    return test, np.trace(dual, axis1=1, axis2=2)


def relative_bias(alpha, beta, n, rounds, repeats, levels=None):
    """The mean and standard error of (shortened − explicit)/explicit, for kernel regression.

    Both have the shape (ridges, errors): zero ridge and one of the size of the n-th eigenvalue's share, then
    test and train. The explicit side has 10⁵ modes, and one Wishart matrix for all later ones. The far modes
    are drawn once a round, and the near ones `repeats` times.
    """
    levels = levels or shortened(ec.Task.powerlaw(alpha, beta), rounded_size(n))
    index = np.arange(1.0, EXPLICIT + 1)
    counts, near = levels.counts.astype(int), 512 + 3 * n
    explicit = np.array([index**-alpha, index**-beta])
    short = np.repeat([levels.eigenvalues, levels.power / counts], counts, axis=1)
    short = np.pad(short, [(0, 0), (0, EXPLICIT - counts.sum())])
    trace, square, beyond = special.zeta([alpha, 2 * alpha, beta], EXPLICIT + 1)
    rest = stats.wishart(trace**2 / square, np.eye(n) * square / trace)
    random, results, controls = np.random.default_rng(n), [], []
    expected_traces = (short - explicit).sum(axis=1) - [trace, 0]
    for _ in range(rounds):
        far = random.standard_normal((1, n, EXPLICIT - near), np.float32)
        data = random.standard_normal((repeats, n, near))
        ours, theirs = (
            _grams(data, *side[:, :near]) + _grams(far, *side[:, near:]) for side in (short, explicit)
        )
        theirs[:2] += np.multiply.outer([1, square / trace], rest.rvs(random_state=random)[None])
        sides = (ours, short[1].sum(), levels.unlearnable), (theirs, explicit[1].sum(), beyond)
        results.append([[_errors(*side, ridge) for ridge in (0, n ** (1 - alpha))] for side in sides])
        controls.append(np.trace((ours - theirs)[::2], axis1=2, axis2=3).T / n - expected_traces)
    ours, theirs = np.transpose(results, (1, 0, 4, 2, 3)).reshape(2, rounds * repeats, 4)
    gaps, controls = (ours - theirs) / theirs.mean(axis=0), np.concatenate(controls)
    # The two sides' traces differ by chance, with a known mean: taking out what that explains cuts the noise.
    slopes = np.linalg.lstsq(controls - controls.mean(axis=0), gaps)[0]
    gaps = (gaps - controls @ slopes).reshape(rounds, repeats, 2, 2).mean(axis=1)
    return gaps.mean(axis=0), stats.sem(gaps)
