import os
import subprocess

import pytest
from real_window import running


@pytest.fixture(scope="session")
def display():
    with running(
        "Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1400x900x24", stdout=subprocess.PIPE
    ) as server:
        name = f":{int(server.stdout.readline())}"
        with running("openbox", env={"DISPLAY": name, "PATH": os.defpath}, stderr=subprocess.DEVNULL):
            yield name
