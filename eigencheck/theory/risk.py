"""Equations 2 to 4: the risk of random-feature and kernel ridge regression."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .arguments import Floats, broadcast, floats
from .task import Task


@dataclass(frozen=True)
class Prediction:
    n: Floats
    k: Floats
    ridge: Floats
    noise: Floats
    test: Floats
    train: Floats
    kappa: Floats
    gamma: Floats
    fitting_ratio: Floats
    overfitting_coefficient: Floats
    bias_d: Floats
    variance_d: Floats
    bias_df: Floats
    variance_df: Floats

    def to_dict(self):
        return dict(vars(self))


def predict(
    task: Task, n: ArrayLike, k: ArrayLike = math.inf, ridge: ArrayLike = 0.0, *, noise=None
) -> Prediction:
    n, k, ridge = broadcast(n=floats("n", n), k=floats("k", k), ridge=floats("ridge", ridge))
    noise = np.broadcast_to(task.noise if noise is None else noise, n.shape)
    lam, v2, count = task.eigenvalues, task.target_power, task.multiplicities
    if tail := task.tail:
        i = np.arange(tail.start, min(tail.start + 300, tail.stop + 1))
        x, w = np.polynomial.legendre.leggauss(12)
        edges = np.linspace(np.log(i[-1] + 0.5), np.log(min(tail.stop + 0.5, 1e60)), 200)
        half = (edges[1] - edges[0]) / 2
        far = np.exp(edges[:-1, None] + half * (x + 1))
        weight = np.r_[np.ones(i.size), (far * w * half).ravel()]
        i = np.r_[i, far.ravel()]
        lam = np.r_[lam, tail.eigenvalue_scale * i**-tail.alpha]
        v2 = np.r_[v2, tail.power_scale * weight * i**-tail.beta]
        count = np.r_[count, weight]
    low, high = np.full(n.shape, -200.0), np.full(n.shape, 200.0)
    for _ in range(60):
        t = (low + high) / 2
        z = (lam / (lam + np.exp(t)[..., None])) @ count
        above = (z < np.minimum(n, k)) & (np.exp(t) * (n - z) * (1 - z / k) > ridge)
        low, high = np.where(above, low, t), np.where(above, t, high)
    gamma = np.exp(high)
    u = gamma[..., None] / (lam + gamma[..., None])
    learn = lam / (lam + gamma[..., None])
    z, d = learn @ count, (learn * u) @ count
    with np.errstate(all="ignore"):
        a = np.where(n <= k, np.where(n == k, np.sqrt(ridge * k / gamma), ridge / gamma / (1 - z / k)), n - z)
        b = np.where(n < k, 1 - z / k, np.where(n == k, a / k, ridge / gamma / a))
        bias = ((u * u) @ v2 * b + u @ v2 * d / k) / (b + d / k) + noise
        e0 = n * (b + d / k) / (a * b + d * (a / k + b))
        test, bias_df = e0 * bias, (u * u) @ v2 + noise
        train = np.where(a == 0, 0, (a / n) ** 2 * test)
    fields = (
        n,
        k,
        ridge,
        noise,
        test,
        train,
        gamma * b,
        gamma,
        (a / n) ** 2,
        e0,
        bias,
        test - bias,
        bias_df,
        test - bias_df,
    )
    return Prediction(*(field[()] for field in fields))


def noise_from_relative(task, n, relative_noise):
    return relative_noise * predict(task, n, noise=0.0).test
