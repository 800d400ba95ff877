"""The paper's image sets, read from a folder that already holds them. Nothing is downloaded."""

import gzip
import math
import re
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..formats import open_numpy
from ..simulation.host import free_memory, require_memory
from ..tables import LOG
from ..theory.arguments import Floats, require

Bytes = NDArray[np.uint8]
MAX_IDX_BYTES = 2**32
CIFAR_RECORD = 1 + 3 * 32 * 32
_MAT_TO_NPZ = """
import sys, numpy, scipy.io
arrays = scipy.io.loadmat(sys.argv[1], variable_names=("X", "y"))
numpy.savez(sys.argv[2], X=arrays["X"], y=arrays["y"])
"""


@dataclass(frozen=True)
class Dataset:
    """`points` has a row for each label. Images have the shape (count, height, width, channels)."""

    name: str
    points: NDArray[Any]
    labels: NDArray[Any]

    def __post_init__(self) -> None:
        if self.points.shape[:1] != self.labels.shape[:1] or not self.points.ndim:
            raise InputError(
                f"{self.name} has points of shape {self.points.shape}, but labels {self.labels.shape}"
            )
        if self.points.dtype.kind not in "biuf":
            raise InputError(f"{self.name} holds {self.points.dtype}, but must hold real numbers")
        if self.points.dtype.kind == "f":
            require(self.name, self.points, np.isfinite(self.points), "finite")

    def sampled(self, count: int, seed: int = 0) -> "Dataset":
        """At most `count` points, drawn at random."""
        rows = np.random.default_rng(seed).permutation(len(self.points))[:count]
        return Dataset(self.name, self.points[rows], self.labels[rows])

    def standardised(self) -> "Dataset":
        """Appendices A and D give all the pixels together a mean of 0 and a standard deviation of 1."""
        points = self.points - self.points.mean(dtype=float)
        return Dataset(self.name, points / (points.std() or 1), self.labels)

    def resized(self, side: int) -> "Dataset":
        """Each new pixel is the mean of the area that it covers."""
        if self.points.ndim < 3:
            raise InputError(f"{self.name} has shape {self.points.shape}, so it holds no images to resize")
        height, width = self.points.shape[1:3]
        require("image size", side, 1 <= side <= min(height, width), f"from 1 to {min(height, width)}")
        shares = _area_shares(height, side), _area_shares(width, side)
        return Dataset(
            self.name, np.einsum("nij...,ia,jb->nab...", self.points, *shares, optimize=True), self.labels
        )


def digits() -> Dataset:
    """1,797 handwritten digits of 8 × 8 pixels (Alpaydin and Kaynak, 1998), as scikit-learn ships them."""
    from sklearn.datasets import load_digits

    bunch = load_digits()
    return Dataset("scikit-learn's digits", bunch.images[..., None], bunch.target)


def read_dataset(folder: str | Path) -> Dataset:
    """The training set of MNIST or Fashion-MNIST (IDX), CIFAR-10 (binary) or SVHN (.mat).

    Its files keep their published names, and may lie up to two folders down, where archives unpack them.
    """
    folder = Path(folder)
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    files = sorted(
        path for pattern in ("*", "*/*", "*/*/*") for path in folder.glob(pattern) if path.is_file()
    )
    found = {
        (path.parent, reader): path
        for path in files
        for pattern, reader in READERS.items()
        if re.fullmatch(pattern, path.name, re.IGNORECASE)
    }
    if len(found) > 1:
        raise InputError(
            f"{folder} holds several data sets: {', '.join(map(str, found.values()))}. Name one folder"
        )
    for (_, reader), path in found.items():
        data = reader(path)
        LOG.info(
            "Read %s: %s labelled images of shape %s.",
            path.parent,
            f"{len(data.points):,}",
            data.points.shape[1:],
        )
        return data
    if any(path.name == "data_batch_1" for path in files):
        raise InputError(
            f"{folder} holds CIFAR-10 as pickles, which are never loaded. Use its binary version"
        )
    raise InputError(
        f"{folder} holds none of train-images-idx3-ubyte[.gz], data_batch_1.bin and train_32x32.mat"
    )


def _read_mnist(path: Path) -> Dataset:
    labels = sorted(file for file in path.parent.iterdir() if re.match(r"train-labels.idx1", file.name, re.I))
    if not labels:
        raise InputError(f"{path.parent} has the images, but no train-labels-idx1-ubyte[.gz]")
    return Dataset(path.resolve().parent.name, _read_idx(path, 3)[..., None], _read_idx(labels[0], 1))


def _read_idx(path: Path, axes: int) -> Bytes:
    """Two zero bytes, 8 for unsigned bytes, the count of axes, their big-endian lengths, then the values."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            header = file.read(4 + 4 * axes)
            if header[:4] != bytes([0, 0, 8, axes]) or len(header) < 4 + 4 * axes:
                raise InputError(f"{path} is truncated, or is not an IDX file of bytes with {axes} axes")
            shape = np.frombuffer(header[4:], ">u4").tolist()
            if (size := math.prod(shape)) > MAX_IDX_BYTES:
                raise InputError(
                    f"{path} declares the shape {shape}, past the limit of {MAX_IDX_BYTES >> 30} GiB"
                )
            require_memory(size, free_memory(), f"{path}, which declares the shape {shape},")
            values = file.read(size + 1)
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"{path} is truncated or damaged: {error}") from None
    if len(values) != size:
        raise InputError(
            f"{path} is truncated or damaged: it does not hold the {size:,} values that it declares"
        )
    return np.frombuffer(values, np.uint8).reshape(shape)


def _read_cifar(path: Path) -> Dataset:
    """Each record is a label, then the red, green and blue planes."""
    batches = []
    for batch in sorted(path.parent.glob("data_batch_[1-5].bin")) or [path]:
        values = np.fromfile(batch, np.uint8)
        if not values.size or values.size % CIFAR_RECORD or values[::CIFAR_RECORD].max() > 9:
            raise InputError(f"{batch} is truncated, or is not CIFAR-10: it has {values.size:,} bytes")
        batches.append(values.reshape(-1, CIFAR_RECORD))
    records = np.concatenate(batches)
    return Dataset("CIFAR-10", records[:, 1:].reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1), records[:, 0])


def _read_svhn(path: Path) -> Dataset:
    """X has its images on the last axis, and y calls the digit 0 class 10."""
    with tempfile.TemporaryDirectory() as folder:
        converted = Path(folder) / "svhn.npz"
        # SciPy's reader can crash on a damaged file, so it gets a process of its own.
        done = subprocess.run([sys.executable, "-P", "-c", _MAT_TO_NPZ, path, converted], capture_output=True)
        if done.returncode:
            raise InputError(f"{path} is truncated, or is not a MATLAB 5 file with SVHN's arrays X and y")
        with open_numpy(converted) as archive:
            arrays = dict(archive)
    if arrays["X"].ndim != 4:
        raise InputError(f"{path} has an X of shape {arrays['X'].shape}, but SVHN's has four axes")
    return Dataset("SVHN", np.moveaxis(arrays["X"], 3, 0), arrays["y"].ravel() % 10)


READERS: dict[str, Callable[[Path], Dataset]] = {
    r"train-images.idx3-ubyte(\.gz)?": _read_mnist,
    r"data_batch_[1-5]\.bin": _read_cifar,
    r"train_32x32\.mat": _read_svhn,
}


def _area_shares(old: int, new: int) -> Floats:
    """Entry [i, a] is the share of new pixel a that old pixel i covers."""
    covered = np.clip(np.linspace(0, old, new + 1) - np.arange(old)[:, None], 0, 1)
    return np.diff(covered, axis=1) * new / old
