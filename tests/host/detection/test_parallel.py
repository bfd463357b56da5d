"""Ctrl-C ends the work on all cores at once, and quietly."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest

PROGRAM = """
import os, sys, time
from elba.detection.parallel import map_on_cores

def job(seconds):
    os.write(1, b"started\\n")
    time.sleep(seconds)

if __name__ == "__main__":
    os.cpu_count = lambda: 2
    try:
        map_on_cores(job, map(int, sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
"""


@pytest.mark.parametrize("seconds", ["0 600", "600 600 600 600 600"], ids=["one idle", "jobs queued"])
def test_ctrl_c_stops_every_worker_without_a_traceback(seconds, tmp_path):
    (tmp_path / "jobs.py").write_text(PROGRAM)
    with subprocess.Popen(
        [sys.executable, tmp_path / "jobs.py", *seconds.split()],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as program:
        try:
            assert [program.stdout.readline() for _ in range(2)] == [b"started\n"] * 2
            time.sleep(0.3)  # lets a worker with nothing to do go back to waiting
            os.killpg(program.pid, signal.SIGINT)
            assert program.communicate(timeout=60) == (b"", b"")
        finally:
            with suppress(ProcessLookupError):
                os.killpg(program.pid, signal.SIGKILL)
    assert program.returncode == 130
