"""The table reader, through the spectrum files that people bring."""

import numpy as np
import pandas as pd
import pytest

import eigencheck as ec
from eigencheck import tables

COLUMNS = {
    "eigenvalue": [1.5, 0.25, 1e-3, 0],
    "target_power": [0.5, 0.125, 2, 1],
    "multiplicity": [1, 3, 1e30, 2],
}
TASK = ec.Task(*COLUMNS.values())
FRAME = pd.DataFrame(COLUMNS)
CLEAN = FRAME.to_csv(index=False)


def write(text, encoding="utf-8"):
    return lambda path: path.write_bytes(text.encode(encoding))


WRITERS = {
    "clean.csv": write(CLEAN),
    "pandas-index.csv": FRAME.to_csv,
    "tabs.tsv": lambda path: FRAME.to_csv(path, sep="\t"),
    "european.csv": lambda path: FRAME.to_csv(path, sep=";", decimal=","),
    "quoted-commas.csv": lambda path: FRAME.to_csv(path, decimal=","),
    "reordered.csv": lambda path: FRAME.iloc[:, ::-1].assign(note="a, b").to_csv(path),
    "aligned.txt": write(FRAME.to_string(index=False)),
    "excel.csv": write(CLEAN.replace("\n", ",\r\n") + ",,,\r\n", "utf-8-sig"),
    "excel-unicode.txt": write(CLEAN.replace(",", "\t"), "utf-16"),
    "titled.csv": write("Eigenvalues, März\n\n" + CLEAN.replace("\n", "\n\n") + "# end\n", "cp1252"),
    "spelled.csv": write(CLEAN.replace(",".join(COLUMNS), "Eigenvalues (λ), Target Power, MULTIPLICITIES")),
    "symbols.csv": write(CLEAN.replace(",".join(COLUMNS), "lambda,v^2,degeneracy")),
    "savetxt.txt": lambda path: np.savetxt(path, FRAME, header=" ".join(COLUMNS)),
    "headerless.txt": lambda path: np.savetxt(path, FRAME),
    "headerless.csv": lambda path: FRAME.to_csv(path, index=False, header=False),
    "columns.npy": lambda path: np.save(path, FRAME.to_numpy()),
    "rows.npy": lambda path: np.save(path, FRAME.to_numpy().T),
    "records.npy": lambda path: np.save(path, FRAME.to_records()),
    "named.npz": lambda path: np.savez_compressed(path, other=np.eye(2), **COLUMNS),
    "one-array.npz": lambda path: np.savez(path, FRAME.to_numpy()),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_way_of_saving_gives_the_same_task(tmp_path, name):
    WRITERS[name](tmp_path / name)
    assert ec.Task.load(tmp_path / name) == TASK


HEADER = "eigenvalue,target_power\n"
REFUSALS = {
    "negative.csv": (
        write("title\n" + HEADER + "1,1\n\n-0.5,1\n"),
        "row 5: eigenvalue is -0.5, but must be at least 0",
    ),
    "nan.csv": (write(HEADER + "1,NaN\n"), "row 2: target_power is nan"),
    "word.csv": (write(HEADER + "1,1\nTotal,1\n"), "row 3: eigenvalue is 'Total'"),
    "short.csv": (write(HEADER + "1,1\n2\n"), "row 3: target_power is empty"),
    "formula-error.csv": (write(HEADER + "1,1\n#N/A,1\n"), "row 3: eigenvalue is '#N/A'"),
    "bare-commas.csv": (write(HEADER + "1,5,0,25\n"), "row 2 has 4 cells"),
    "thousands.tsv": (write("eigenvalue\ttarget_power\n0.5\t1,024\n"), "'1,024', which could be thousands"),
    "mixed.csv": (write("eigenvalue;target_power\n0,5;1.024\n"), "decimal commas, and also '1.024'"),
    "joined.csv": (write(CLEAN + CLEAN), "row 6: eigenvalue is 'eigenvalue'"),
    "missing.csv": (write("eigenvalue,weight\n1,1\n"), "no column target_power"),
    "misspelt.csv": (write("eigenvalue,target_power,multiplicty\n1,1,2\n"), "should it be multiplicity"),
    "twice.csv": (write("eigenvalue,lambda,target_power\n1,1,2\n"), "more than one column for eigenvalue"),
    "other.csv": (write("a,b\n1,1\n"), "name its columns eigenvalue, target_power"),
    "index.csv": (write("0,1,1\n1,0.5,1\n2,0.1,1\n"), "first may be an index"),
    "header-only.csv": (write(HEADER), "no rows"),
    "empty.csv": (write(""), "no rows"),
    "square.npy": (lambda path: np.save(path, np.ones((2, 3))), "either axis"),
    "flat.npy": (lambda path: np.save(path, np.ones(5)), "not a table"),
    "pickled.npy": (lambda path: np.save(path, np.array([{}])), "pickle"),
    "text.npz": (write(CLEAN), "damaged"),
    "ragged.npz": (lambda path: np.savez(path, eigenvalue=[1, 2], target_power=[1]), "lists of one length"),
    "negative.npz": (
        lambda path: np.savez(path, eigenvalue=[1, 2], target_power=[1, -1]),
        "row 2: target_power",
    ),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_a_bad_or_ambiguous_file_is_named_with_its_fault(tmp_path, name):
    writer, message = REFUSALS[name]
    writer(tmp_path / name)
    with pytest.raises(ec.InputError, match=f"{name}.*{message}"):
        ec.Task.load(tmp_path / name)


@pytest.mark.parametrize("name", ["clean.csv", "columns.npy", "named.npz"])
def test_the_size_limit(tmp_path, monkeypatch, name):
    monkeypatch.setattr(tables, "MAX_BYTES", 50)
    WRITERS[name](tmp_path / name)
    with pytest.raises(ec.InputError, match="the limit is"):
        ec.Task.load(tmp_path / name)


def test_a_byte_lost_from_a_numpy_file_is_refused(tmp_path):
    np.save(tmp_path / "task.npy", np.ones((9, 2)))
    np.savez(tmp_path / "task.npz", eigenvalue=[1.0], target_power=[1.0])
    for name, lost in ("task.npy", b"}"), ("task.npz", b"'descr'"):
        path = tmp_path / name
        path.write_bytes(path.read_bytes().replace(lost, b"(", 1))
        with pytest.raises(ValueError, match="damaged"):
            ec.Task.load(path)
