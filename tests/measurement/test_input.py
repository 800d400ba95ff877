import numpy as np
import pandas as pd
import pytest
from support.kernel_tasks import power_law

import eigencheck as ec
from eigencheck.measurement.labels import targets_from

CLASSES = np.arange(200) % 3
ONE_HOT = np.eye(3)[CLASSES]


@pytest.mark.parametrize(
    "labels",
    [
        CLASSES,
        CLASSES + 1.0,
        CLASSES[:, None],
        np.array(["cat", "dog", "eel"])[CLASSES].tolist(),
        pd.Series(np.array(["cat", "dog ", "eel"])[CLASSES], dtype="category"),
        np.array([b"cat", b"dog", b"eel"])[CLASSES],
        ONE_HOT.astype(bool),
    ],
)
def test_every_form_of_classes_is_one_hot(labels):
    targets, reading = targets_from(labels)
    assert np.array_equal(targets, ONE_HOT)
    assert "3 classes" in reading


@pytest.mark.parametrize("pair", [(0, 1), (-1, 1), (False, True), ("no", "yes")])
def test_two_classes_are_signs(pair):
    targets, reading = targets_from(np.array(pair)[np.arange(200) % 2])
    assert targets[:2, 0].tolist() == [-1, 1]
    assert "2 classes" in reading


@pytest.mark.parametrize(
    ("labels", "kind"),
    [(CLASSES / 2, "auto"), (np.arange(200), "auto"), (CLASSES, "values"), (ONE_HOT - 0.1, "auto")],
)
def test_real_values_are_kept(labels, kind):
    targets, reading = targets_from(labels, kind)
    assert np.array_equal(targets.squeeze(), labels)
    assert "real-valued" in reading


@pytest.fixture(scope="module")
def clean():
    return ec.measure(*power_law(1.5, 2, 400))


@pytest.mark.parametrize("error", [0, 1e-9])
def test_duplicate_rows_do_not_change_the_exponents(clean, error):
    kernel, labels = power_law(1.5, 2, 400)
    rows = np.random.default_rng(0).permutation(np.r_[:400, :150, :20])
    repeated = kernel[np.ix_(rows, rows)] * (1 - error * np.eye(570))
    result = ec.measure(repeated, labels[rows])
    assert (result.alpha, result.beta) == pytest.approx((clean.alpha, clean.beta), rel=1e-5)
    assert result.samples == 570
    assert "170 duplicate" in result.notes[0]


def test_a_blank_point_is_left_out(clean):
    kernel, labels = power_law(1.5, 2, 400)
    assert ec.measure(np.pad(kernel, (0, 1)), np.append(labels, 1)).alpha == clean.alpha


@pytest.mark.parametrize(
    "rounded",
    [lambda k: k.astype(np.float32), lambda k: k.astype(np.float32).astype(float), lambda k: k.round(6)],
    ids=["float32", "float32 widened", "six decimals"],
)
def test_a_rounded_kernel_uses_only_the_sizes_that_it_resolves(rounded):
    kernel, labels = power_law(3, 2.5, 1000)
    assert np.linalg.eigvalsh(rounded(kernel).astype(float))[0] < 0
    result = ec.measure(rounded(kernel), labels, noise=0)
    assert result.alpha == pytest.approx(3, abs=0.03)
    assert result.beta == pytest.approx(2.5, abs=0.16)
    assert result.curve.n[-1] < 500
    assert "Only sizes up to" in result.notes[0]


def test_float32_that_resolves_everything_needs_no_note(clean):
    kernel, labels = power_law(1.5, 2, 400)
    result = ec.measure(kernel.astype(np.float32), labels)
    assert result.alpha == pytest.approx(clean.alpha, abs=1e-4)
    assert result.notes == clean.notes


@pytest.mark.parametrize("seed", range(4))
def test_a_centred_kernel_is_not_taken_for_one_of_low_rank(seed):
    kernel, labels = power_law(1.5, 2, 400, seed=seed)
    centring = np.eye(400) - 1 / 400
    result = ec.measure(centring @ kernel @ centring, centring @ labels)
    assert result.alpha == pytest.approx(1.5, abs=0.05)
    assert result.predict(400).test == pytest.approx(ec.predict(ec.Task.powerlaw(1.5, 2), 400).test, rel=0.4)


def changed(array, index, value):
    copy = array.astype(type(value) if isinstance(value, float) else object)
    copy[index] = value
    return copy


def indefinite(kernel):
    direction = np.linalg.eigh(kernel)[1][:, 0]
    return kernel - 0.2 * np.outer(direction, direction)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda k, y: (k[:, :300], y), "must be square"),
        (lambda k, y: (k[0], y), "must be square"),
        (lambda k, y: (changed(k, (3, 7), 0.123), y), r"not symmetric: entries \[3, 7\]"),
        (lambda k, y: (indefinite(k), y), "not positive semi-definite: it has an eigenvalue"),
        (lambda k, y: (-k, y), "not positive semi-definite"),
        (lambda k, y: (1 - np.eye(400), y), "not positive semi-definite"),
        (lambda k, y: (changed(k, (5, 5), np.nan), y), r"kernel\[5, 5\] is nan"),
        (lambda k, y: (changed(k, (5, 5), np.inf), y), r"kernel\[5, 5\] is inf"),
        (lambda k, y: (k + 0j, y), "not complex"),
        (lambda k, y: (0 * k, y), "0 distinct samples"),
        (lambda k, y: (0 * k + 1, y), "1 distinct samples"),
        (lambda k, y: (k[:40, :40], y[:40]), "too few samples"),
        (lambda k, y: (k, y[:-1]), "400 rows, but there are 399 labels"),
        (lambda k, y: (k, changed(y, 9, np.nan)), r"labels\[9\] is nan"),
        (lambda k, y: (k, changed(np.where(y > 0, "a", "b"), 9, None)), r"labels\[9\] is missing"),
        (lambda k, y: (k, [f"id{place}" for place in range(400)]), "too many"),
        (lambda k, y: (k, changed(np.where(y > 0, "up", "down"), 9, "Up")), "spell it one way"),
        (lambda k, y: (k, 0 * y), "all the same"),
        (lambda k, y: (k, y, -1), "noise is -1"),
        (lambda k, y: (k, y, 0.5), "allows at most"),
    ],
)
def test_bad_input_is_named(spoil, message):
    with pytest.raises(ValueError, match=message):
        ec.measure(*spoil(*power_law(1.5, 2, 400)))
