"""A model can be handed to someone who may not see the table."""

import re
import zipfile

import numpy as np
import pytest
from consumers import require
from samples import table

import descentlab as dl
from descentlab.export import TARGETS

ROWS = 120
NUMBER = re.compile(r"\d+\.\d+(?:[eE][-+]?\d+)?")
LIKENESS = 1e-10  # The table's numbers have 12 digits, which no other number shares by chance.


@pytest.fixture(scope="module")
def fitted():
    random = np.random.default_rng(0)
    x = random.uniform(100, 999, (ROWS, 3)).round(9)
    y = (x.sum(axis=1) / 3 + random.normal(0, 5, ROWS)).round(9)
    y[7] *= 100  # The notes tell of a wild target.
    data = dl.prepare(table(a=x[:, 0], b=x[:, 1], c=x[:, 2], y=y), target="y", inputs=["a", "b", "c"])
    model = dl.train(data, hidden=(2,), max_epochs=5).model
    assert model.familiar is not None
    assert model.spreads
    return model, x, y


def numbers_in(path):
    """Those that are written out, and those that any eight bytes would be as a double."""
    parts = [path.read_bytes()]
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            parts = [archive.read(name) for name in archive.namelist()]
    found = []
    for part in parts:
        found.append([float(number) for number in NUMBER.findall(part.decode(errors="replace"))])
        found += [np.frombuffer(part, "<f8", (len(part) - start) // 8, start) for start in range(8)]
    return np.concatenate(found)


def are_among(values, numbers):
    with np.errstate(all="ignore"):
        return np.array([(np.abs(numbers - value) <= LIKENESS * value).any() for value in values])


@pytest.mark.parametrize("suffix", [".dlmodel", *TARGETS])
def test_no_target_and_no_row_of_inputs_is_in_the_file(suffix, fitted, tmp_path):
    require(modules=("onnx",) if suffix == ".onnx" else ())
    model, x, y = fitted
    (model.save if suffix == ".dlmodel" else model.export)(path := tmp_path / f"net{suffix}")
    numbers = numbers_in(path)
    assert are_among(model.x_scaling.centre, numbers).all()  # The search does find what is there.
    (target,) = model.targets
    assert set(y[are_among(y, numbers)]) <= {target.low, target.high}
    for variable, values in zip(model.inputs, x.T, strict=True):
        assert set(values[are_among(values, numbers)]) <= {variable.low, variable.high, variable.fill}
