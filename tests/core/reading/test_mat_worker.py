"""SciPy reads MATLAB's files in a process of its own."""

import struct
import subprocess
import sys

import numpy as np
import psutil
import pytest
from packed_files import mat

import descentlab as dl
from descentlab.common.cancelling import Cancelled
from descentlab.reading.reader import read

CONTENT = mat(False, v=[1.0, 2.0])


def test_a_file_that_crashes_scipy_is_damaged():
    of_no_type = CONTENT.replace(struct.pack("<II", 9, 16), struct.pack("<II", 0, 16))
    with pytest.raises(dl.DataError, match="damaged or incomplete"):
        read(of_no_type)


def test_cancelling_ends_the_worker():
    before = set(psutil.Process().children())
    workers = set()

    def cancel(_):
        workers.update(set(psutil.Process().children()) - before)
        if workers:
            raise Cancelled

    with pytest.raises(Cancelled):
        read(CONTENT, progress=cancel)
    assert not any(worker.is_running() for worker in workers)


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
def test_a_false_shape_within_a_struct_takes_no_memory():
    content = mat(False, s={"c": np.ones((3, 7), object)})
    with pytest.raises(dl.DataError, match="more memory"):
        read(content.replace(struct.pack("<ii", 3, 7), struct.pack("<ii", 30_000, 7_000)))


def test_scipy_stays_out_of_the_callers_process(tmp_path):
    (path := tmp_path / "v.mat").write_bytes(CONTENT)
    script = "import sys, descentlab as dl; print(dl.read_table(sys.argv[1]).n_rows, 'scipy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script, path], text=True).split() == ["2", "False"]
