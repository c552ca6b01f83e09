"""The Ray example, on a cluster of one machine."""

import os
import runpy
import shutil
import signal
import subprocess
import sys
import time
import zlib

import numpy as np
import pytest
from conftest import ROOT

EXAMPLE = ROOT / "crates/python/examples/ray_data_set.py"
VIEWS, SIZE = 160, 96
ATTEMPTS = 3


def kill_once_begun(command, environment, output):
    """Runs the command until it has written a file, and returns whether it has."""
    with subprocess.Popen(command, env=environment, cwd=output.parent, start_new_session=True) as run:
        deadline = time.monotonic() + 600
        while run.poll() is None:
            if any(output.glob("*/*.npz")) or time.monotonic() > deadline:
                os.killpg(run.pid, signal.SIGKILL)
                break
            time.sleep(0.01)
    return any(output.glob("*/*.npz"))


@pytest.mark.cluster
def test_a_run_that_is_killed_goes_on_where_it_stopped(tmp_path):
    links = subprocess.run(["ip", "-oneline", "link", "show", "up"], capture_output=True, text=True, check=True).stdout
    assert [line.split()[1] for line in links.splitlines()] == ["lo:"], "Ray listens on every interface, so isolate it"
    models, output = shutil.copytree(ROOT / "assets/models", tmp_path / "models"), tmp_path / "output"
    command = [sys.executable, EXAMPLE, models, output, f"--views={VIEWS}", f"--size={SIZE}"]

    # Ray gives up on starting a cluster if the machine is busy for some seconds, so each run may try again.
    # Its workers import from the current folder first, so that must not be the package's source.
    environment = os.environ | {"HOME": str(tmp_path)}
    assert any(kill_once_begun(command, environment, output) for _ in range(ATTEMPTS))
    kept = {path: path.stat().st_ino for path in output.glob("*/*.npz")}

    runs = (subprocess.run(command, env=environment, cwd=tmp_path, timeout=600) for _ in range(ATTEMPTS))
    assert any(run.returncode == 0 for run in runs)
    assert {path: path.stat().st_ino for path in kept} == kept
    render_model = runpy.run_path(str(EXAMPLE))["render_model"]
    for name in ("bracket.stl", "knot.obj"):
        render_model(models / name, tmp_path / name, zlib.crc32(name.encode()), VIEWS, SIZE)
        assert sorted(os.listdir(output / name)) == sorted(os.listdir(tmp_path / name))
        for expected in (tmp_path / name).iterdir():
            np.testing.assert_equal(dict(np.load(output / name / expected.name)), dict(np.load(expected)))
