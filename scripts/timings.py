"""Times every command and public function at three sizes, and prints the tables of docs/performance.md.

Each measurement has a fresh process. Arguments, if any, keep only the rows whose names contain one of them.
"""

import subprocess
import sys
import tempfile
import time

SETUP = """
import time, numpy as np, eigencheck as ec
N = {size}
spread = np.linspace(0.01, 0.9, N)
sizes = np.geomspace(10, 1e4, N)
power_law = lambda: ec.Task.powerlaw(1.5, 1.5, noise=0.5)
points = np.random.default_rng(0).normal(size=(N, 50)) * np.arange(1, 51) ** -0.7
{prepare}
for _ in range(2):
    start = time.perf_counter()
    {call}
    print(time.perf_counter() - start)
"""
# The Laplace kernel in NumPy, so that timing `measure` does not time JAX.
KERNEL = """
from scipy.spatial.distance import cdist
kernel = cdist(points, points); kernel *= -0.3; np.exp(kernel, out=kernel)
labels = np.abs(points[:, 0]) * points[:, 1]
"""
GRIDS, SAMPLES = (10, 1_000, 10_000), (200, 2_000, 20_000)
FUNCTIONS = {
    "`Task`, then `predict` at one point; modes": (
        (100, 10**5, 10**6),
        "",
        "ec.predict(ec.Task(spread, spread), 50)",
    ),
    "`predict`; points": (GRIDS, "", "ec.predict(power_law(), sizes, 500, 0.1)"),
    "`optimal_ridge`; points": (GRIDS, "", "ec.optimal_ridge(power_law(), sizes, 500)"),
    "`ridge_for_fitting_ratio`; points": (GRIDS, "", "ec.ridge_for_fitting_ratio(power_law(), spread, 256)"),
    "`samples_for_error`; points": ((1, 10, 100), "", "ec.samples_for_error(power_law(), 0.8 + spread)"),
    "`noise_from_relative`; points": (GRIDS, "", "ec.noise_from_relative(power_law(), sizes, 0.3)"),
    "`powerlaw_risk`; points": (GRIDS, "", "ec.powerlaw_risk(2, 1.5, 256, spread)"),
    "`finite_powerlaw_risk`; points": (GRIDS, "", "ec.finite_powerlaw_risk(2, 1.5, 1e4, spread)"),
    "`optimal_fitting_ratio`; points": (GRIDS, "", "ec.optimal_fitting_ratio(2, 1.5, spread)"),
    "`interpolation_threshold`; points": (GRIDS, "", "ec.interpolation_threshold(2, 1.5 + spread)"),
    "`least_squares_risk`; p": (GRIDS, "", "ec.least_squares_risk(spread, spread, 2, 0.5)"),
    "`simulate`, 45 trials; n": ((25, 256, 2_560), "", "ec.simulate(power_law(), N, 2 * N, [0, 0.1])"),
    "`kernel_matrix`; points": ((200, 1_000, 10_000), "", "ec.kernel_matrix('ntk', points)"),
    "`relu_features`, k = 1,000; points": (SAMPLES, "", "ec.relu_features(points, 1000)"),
    "`measure`; points": (SAMPLES, KERNEL, "ec.measure(kernel, labels)"),
    "`measure_curve`; sizes": ((20, 100, 1_000), "", "ec.measure_curve(sizes, sizes**-1.5, sizes**-0.5)"),
    "`sum`; order": ((1, 3, 30), "", "ec.sum('lam**2 * v2 / (lam + kappa)**3', order=N)"),
}
TASK = "--alpha 1.5 --beta 1.5 --noise 0.5"
COMMANDS = [
    "--help",
    "list",
    "show lemma-10",
    "check x^2+1>x --given x>0",
    "try eq-31 k/(k-q)",
    "try eq-72 pi/(alpha*sin(pi/alpha))*kappa^(-1/alpha)",
    "try eq-82 1",
    "verify eq-44",
    "verify lemma-10",
    "report reports/latest/report.json",
    "sum lam/(lam+kappa)",
    f"predict {TASK} --n 256",
    f"predict {TASK} --n 10:1e4:100 --k 10:1e4:10 --format csv",
    f"predict {TASK} --n 10:1e4:100 --k 10:1e4:100 --format csv",
    *(f"simulate {TASK} --n {n}" for n in (25, 256, 2560)),
    "measure --data digits",
]


def seconds(value: float) -> str:
    return (
        f"{value * 1000:.2g} ms" if value < 0.0995 else f"{value:.2f} s" if value < 10 else f"{value:.0f} s"
    )


def cold_and_warm(size: int, prepare: str, call: str) -> str:
    script = SETUP.format(size=size, prepare=prepare, call=call)
    output = subprocess.run(
        [sys.executable, "-c", script], check=True, stdout=subprocess.PIPE, text=True
    ).stdout
    return " / ".join(seconds(float(line)) for line in output.split())


def whole_command(command: str, folder: str) -> str:
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-m", "eigencheck", *command.split()], cwd=folder, capture_output=True
    )
    if done.returncode not in (0, 1) or b"Traceback" in done.stderr:
        raise SystemExit(done.stderr.decode())
    return seconds(time.perf_counter() - start)


def wanted(name: str) -> bool:
    return any(part in name for part in sys.argv[1:] or [""])


if __name__ == "__main__":
    print("| Function; what grows | Sizes | Small | Usual | Ten times that |\n|---|---|---|---|---|")
    for name, (sizes, prepare, call) in FUNCTIONS.items():
        if wanted(name):
            cells = [cold_and_warm(size, prepare, call) for size in sizes]
            print(
                f"| {name} | {'; '.join(f'{size:,}' for size in sizes)} | {' | '.join(cells)} |", flush=True
            )
    print("\n| Command | Time |\n|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for command in filter(wanted, COMMANDS):
            print(f"| `{command.replace(TASK, '…')}` | {whole_command(command, scratch)} |", flush=True)
