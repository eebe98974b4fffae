"""Small files of the formats that are not plain text."""

import gzip
import io
import zipfile
from contextlib import contextmanager

import numpy as np
import pytest

from descentlab.common.workers import ProcessWorkers
from descentlab.reading.arrays import matlab


@pytest.fixture(scope="module")
def one_mat_worker():
    """Starting a worker takes half a second, so a module's files share one until it crashes."""
    living = []

    @contextmanager
    def lent(count):
        if not living:
            living.append(ProcessWorkers(count))
        try:
            yield living[0]
        finally:
            if living[0].submit(int).exception():
                living.pop().shutdown()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(matlab, "ProcessWorkers", lent)
        yield
    for worker in living:
        worker.shutdown()


def zipped(members, method=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", method) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def mat(compressed=True, version="5", **variables):
    from scipy.io import savemat

    content = io.BytesIO()
    savemat(content, variables, format=version, do_compression=compressed, oned_as="column")
    return content.getvalue()


def npy(array, **how):
    content = io.BytesIO()
    np.save(content, array, **how)
    return content.getvalue()


def npz(**arrays):
    content = io.BytesIO()
    np.savez_compressed(content, **arrays)
    return content.getvalue()


def write_every_kind(folder):
    """Each file has the same 40 rows, whose last column is 1 + 2a - b. Gives the paths by name."""
    inputs = np.random.default_rng(0).uniform(1, 5, (40, 2)).round(2)
    targets = (1 + inputs @ [2, -1]).round(2)
    rows = "".join(f"{a},{b},{y}\n" for (a, b), y in zip(inputs, targets, strict=True))
    text = f"a,b,y\n{rows}".encode()
    attributes = "".join(f"@attribute {name} real\n" for name in "aby")
    files = {
        "rows.csv.gz": gzip.compress(text),
        "one.zip": zipped({"rows.csv": text}),
        "two.zip": zipped({"spring.csv": text, "autumn.csv": text.replace(b"a,b", b"c,d")}),
        "rows.arff": f"@relation r\n{attributes}@data\n{rows}".encode(),
        "rows.npy": npy(np.c_[inputs, targets]),
        "rows.npz": npz(X=inputs, y=targets),
        "rows.mat": mat(x=inputs.T, t=targets[None]),
        "two.mat": mat(X=inputs, y=targets, Xtest=inputs[:30], ytest=targets[:30]),
        "cyrillic.csv": f"Скорость,Нагрузка,Износ\n{rows}".encode("cp1251"),
        "japanese.csv": f"速度,荷重,摩耗、量\n{rows}".encode("shift_jis"),
    }
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return {name: folder / name for name in files}
