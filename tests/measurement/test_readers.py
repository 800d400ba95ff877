import gzip
import pickle
import struct

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat
from support.kernel_tasks import FASHION, needs_fashion

from eigencheck import InputError
from eigencheck.measurement.arrays import KERNEL_NAMES, read_labels, read_matrix
from eigencheck.measurement.datasets import Dataset, read_dataset

COLOUR = np.random.default_rng(0).integers(256, size=(6, 32, 32, 3), dtype=np.uint8)
GREY, CLASSES = COLOUR[:, :28, :28, :1], np.array([3, 0, 9, 3, 0, 9], dtype=np.uint8)
MATRIX = np.array([[2.5, 0.25, -1], [0.25, 3.5, 0.5], [-1, 0.5, 4]])


def write_idx(folder, ending="", pack=bytes):
    images = folder / f"train-images-idx3-ubyte{ending}"
    images.write_bytes(pack(struct.pack(">4I", 2051, 6, 28, 28) + GREY.tobytes()))
    (folder / f"train-labels-idx1-ubyte{ending}").write_bytes(
        pack(struct.pack(">2I", 2049, 6) + CLASSES.tobytes())
    )
    return images, GREY


def write_gzipped_idx(folder):
    return write_idx(folder, ".gz", gzip.compress)


def write_cifar(folder):
    (inner := folder / "cifar-10-batches-bin").mkdir()
    for batch, rows in enumerate([range(4), range(4, 6)], 1):
        records = (
            bytes([CLASSES[row]]) + b"".join(COLOUR[row, ..., c].tobytes() for c in range(3)) for row in rows
        )
        (path := inner / f"data_batch_{batch}.bin").write_bytes(b"".join(records))
    return path, COLOUR


def write_svhn(folder):
    path = folder / "train_32x32.mat"
    savemat(path, {"X": np.stack(list(COLOUR), axis=3), "y": np.where(CLASSES, CLASSES, 10)[:, None]})
    return path, COLOUR


@pytest.mark.parametrize("write", [write_idx, write_gzipped_idx, write_cifar, write_svhn])
def test_image_sets_whole_and_truncated(write, tmp_path):
    path, images = write(tmp_path)
    data = read_dataset(tmp_path)
    assert np.array_equal(data.points, images)
    assert np.array_equal(data.labels, CLASSES)
    content = path.read_bytes()
    for length in len(content) - 100, 5, 0:
        path.write_bytes(content[:length])
        with pytest.raises(InputError, match="truncated"):
            read_dataset(tmp_path)


def test_folders_that_are_empty_pickled_or_ambiguous(tmp_path):
    with pytest.raises(InputError, match="holds none of"):
        read_dataset(tmp_path)
    (tmp_path / "data_batch_1").write_bytes(pickle.dumps({}))
    with pytest.raises(InputError, match="pickles"):
        read_dataset(tmp_path)
    write_idx(tmp_path), write_svhn(tmp_path)
    with pytest.raises(InputError, match="several data sets"):
        read_dataset(tmp_path)


@needs_fashion
def test_fashion_mnist():
    data = read_dataset(FASHION)
    assert data.points.shape == (60_000, 28, 28, 1)
    assert np.bincount(data.labels).tolist() == [6000] * 10


def test_resizing_averages_areas():
    data = Dataset("", COLOUR, CLASSES)
    assert data.resized(8).points == pytest.approx(COLOUR.reshape(6, 8, 4, 8, 4, 3).mean(axis=(2, 4)))
    assert data.resized(12).points.mean() == pytest.approx(COLOUR.mean())


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("k.npy", lambda path: np.save(path, MATRIX)),
        ("k.npz", lambda path: np.savez_compressed(path, K=MATRIX, y=CLASSES)),
        ("k.txt", lambda path: np.savetxt(path, MATRIX, header="a kernel")),
        ("k.csv", lambda path: pd.DataFrame(MATRIX).to_csv(path)),
        ("k.csv", lambda path: pd.DataFrame(MATRIX).to_csv(path, index=False)),
        (
            "k.csv",
            lambda path: pd.DataFrame(MATRIX, list("abc"), list("abc")).to_csv(path, sep=";", decimal=","),
        ),
        (
            "k.csv",
            lambda path: path.write_text(
                "Run 4\r\n\r\n2.5\t.25\t-1\r\n.25\t3.5\t.5\r\n\r\n-1\t.5\t4", "utf-16"
            ),
        ),
    ],
)
def test_matrices_as_people_save_them(name, write, tmp_path):
    write(tmp_path / name)
    assert np.array_equal(read_matrix(tmp_path / name, KERNEL_NAMES), MATRIX)


@pytest.mark.parametrize(
    ("name", "write", "message"),
    [
        ("k.npy", lambda path: path.write_bytes(pickle.dumps(MATRIX)), "pickle"),
        ("k.pkl", lambda path: path.write_bytes(pickle.dumps(MATRIX, 0)), "pickle"),
        ("k.npy", lambda path: np.save(path, MATRIX.astype(object)), "pickle"),
        ("k.npz", lambda path: np.savez(path, MATRIX.astype(object)), "pickle"),
        (
            "k.npy",
            lambda path: (np.save(path, MATRIX), path.write_bytes(path.read_bytes()[:-9])),
            "truncated",
        ),
        (
            "k.npz",
            lambda path: (np.savez(path, MATRIX), path.write_bytes(path.read_bytes()[:-9])),
            "truncated",
        ),
        ("k.npy", lambda path: path.touch(), "truncated"),
        ("k.npz", lambda path: np.savez(path, MATRIX, MATRIX), "needs just one named kernel"),
        ("k.csv", lambda path: path.write_text("5,2,3\n2,6,1\n3,1"), "truncated"),
        ("k.csv", lambda path: path.write_text("5,2,3\n2,?,1\n3,1,4"), "'?'"),
        ("k.csv", lambda path: path.write_text("n/a,2,3\n2,6,1\n3,1,4"), "'n/a'"),
        ("k.csv", lambda path: path.write_text(",2.5,3\n2,6,1\n3,1,4"), "''"),
        ("k.csv", lambda path: path.write_text("\n\n"), "empty"),
    ],
)
def test_bad_matrix_files(name, write, message, tmp_path):
    write(tmp_path / name)
    with pytest.raises(InputError, match=message):
        read_matrix(tmp_path / name, KERNEL_NAMES)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3\n0\n3\n0\n", [3, 0, 3, 0]),
        ("3, 0, 3, 0", [3, 0, 3, 0]),
        ("Labels of run 4\n\ny\n3\n0\n\n3\n0", [3, 0, 3, 0]),
        (",0\n0,3\n1,0\n2,3\n3,0", [3, 0, 3, 0]),
        ("file,Label\na,3\nb,0\nc,3\nd,0", [3, 0, 3, 0]),
        ("id;value\n1;0,5\n2;1,5\n3;2\n4;-1", [0.5, 1.5, 2, -1]),
        ("kind\nankle boot\nbag\nbag\nankle boot", ["ankle boot", "bag", "bag", "ankle boot"]),
        ("1,0\n0,1\n1,0\n0,1", [1, 0, 0, 1, 1, 0, 0, 1]),
    ],
)
def test_labels_as_people_save_them(text, expected, tmp_path):
    (tmp_path / "y.csv").write_text(text)
    assert read_labels(tmp_path / "y.csv", 4).ravel().tolist() == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("3\n0\n3", "3 rows, but there are 4"),
        ("0\n3\n0\n3\n0", "5 rows, but there are 4"),
        ("cat\ndog\ncat\ndog\ncat", "5 rows, but there are 4"),
        ("kind\ncat\n\ncat\ncat", "a label is missing"),
        ("0,5\n1,25\n0,5\n2,5", "one number or two"),
        ("1,0\n0,1\n1\n0,1", "not as wide"),
    ],
)
def test_bad_label_files(text, message, tmp_path):
    (tmp_path / "y.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_labels(tmp_path / "y.csv", 4)


def test_a_mat_file_that_crashes_scipy_is_refused(tmp_path):
    path, _ = write_svhn(tmp_path)
    content = bytearray(path.read_bytes())
    # The type code of X's data, which SciPy uses as an index without checking it.
    at = content.index(struct.pack("<2I", 2, COLOUR.size))
    content[at : at + 4] = struct.pack("<I", 0x7FFF)
    path.write_bytes(content)
    with pytest.raises(InputError, match="not a MATLAB 5 file"):
        read_dataset(tmp_path)
