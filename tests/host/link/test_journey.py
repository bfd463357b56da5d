"""The commands, with nothing patched, against real MicroPython and against `elba virtual`."""

import json
import re
import subprocess
import sys
from contextlib import closing

import elba as api
from elba import boards
from elba.virtual.server import Server
from tests.host.link.bridge import MicroPython
from tests.host.link.rig import elba
from tests.host.link.wires import Cable


def ok(*arguments, **options):
    result = elba(*arguments, **options)
    assert result.status == 0, result.err
    return result.out


def test_flash_record_fit_push_alarm_and_log_on_real_micropython(tmp_path):
    air, leak, parameters = tmp_path / "air.csv", tmp_path / "leak.csv", tmp_path / "p.json"
    with closing(MicroPython(boards.load("starter"), tmp_path, speed=200)) as board:
        cable = Cable(board)
        with Server(cable) as server:
            port = "--port", server.port
            said = ok("flash", "--board", "starter", *port)
            assert "compiled for x64" in said and "Self-test passed" in said
            ok("record", air, "--label", "air", "--seconds", 300, *port)
            ok("fit", air, "--out", parameters)
            ok("push", parameters, *port)

            def release_once_recording(data):
                if leak.exists() and leak.stat().st_size > 8000:
                    board.set_gas(1.5)
                return data

            cable.up = release_once_recording
            shown = ok("monitor", "--json", "--record", leak, "--seconds", 300, *port)
            cable.up = bytes
            states = [json.loads(line)["state"] for line in shown.splitlines()]
            replayed = api.detect(api.read(leak)).state.tolist()
            assert (replayed[0], replayed[-1]) == ("air", "gas")
            assert replayed == states[-len(replayed) :]

            assert "Sent 0 of" in ok("flash", "--board", "starter", *port)
            assert json.loads(ok("monitor", "--json", "--seconds", 0, *port))["shown"] == "gas"
            log = [json.loads(line) for line in ok("log", "--json", *port).splitlines()]
    story = [event["what"] for event in log if event["what"] in ("start", "parameters", "gas")]
    assert story == ["start", "parameters", "gas", "start"]
    assert all(event["time"] for event in log)


def test_elba_virtual_serves_mpremote_and_obeys_the_keyboard():
    command = [sys.executable, "-m", "elba", "virtual", "--speed", "100"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as virtual:
        try:
            port = re.search(r"--port (socket://127\.0\.0\.1:\d+)", virtual.stdout.readline())[1]
            with api.connect(port) as device:
                next(sample for sample in device if sample.state != "warmup")
                print("gas methane 20000", file=virtual.stdin, flush=True)
                next(sample for sample in device if sample.state == "gas")
            mpremote = [sys.executable, "-m", "mpremote", "connect", port, "cat", "slot"]
            assert subprocess.run(mpremote, capture_output=True, text=True, timeout=60).stdout == "a"
            assert "gas" in ok("log", "--port", port)
            said, _ = virtual.communicate("quit\n", timeout=60)
        finally:
            virtual.kill()
    assert virtual.returncode == 0 and "Released 20000 ppm of methane" in said
