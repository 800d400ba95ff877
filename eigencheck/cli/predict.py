"""`eigencheck predict`."""

from ..files import require_output
from . import options

TABLE_COLUMNS = "n", "k", "ridge", "noise", "test", "train", "fitting_ratio", "kappa", "gamma"


def predict(
    *,
    alpha: options.Alpha = None,
    beta: options.Beta = None,
    modes: options.Modes = None,
    spectrum: options.Spectrum = None,
    noise: options.Noise = None,
    relative_noise: options.RelativeNoise = None,
    n: options.Samples,
    k: options.Features = None,
    ridge: options.Ridges = None,
    row_format: options.Format = "table",
    plot: options.PlotFile = None,
) -> None:
    """Estimate the test and train error of ridge regression from a spectrum.

    Example: eigencheck predict --alpha 1.5 --beta 1.5 --noise 0.5 --n 256 --k 10:1e4:7 --ridge 0,optimal

    CSV and JSON add the overfitting coefficient and both bias–variance splits.
    """
    from .rows import print_rows
    from .sweep import Sweep

    require_output("--plot", plot, [spectrum])
    sweep = Sweep.parse(n, k, ridge)
    prediction = sweep.predict(options.task_from(alpha, beta, modes, spectrum, noise), noise, relative_noise)
    if plot is not None:
        from ..report.figures import save
        from .sweep_plots import Layer, sweep_plots

        save(
            sweep_plots(
                sweep, [Layer("test error", prediction.test), Layer("train error", prediction.train)]
            ),
            plot,
        )
    columns = prediction.to_dict()
    print_rows(
        {name: columns[name] for name in TABLE_COLUMNS} if row_format == "table" else columns, row_format
    )
