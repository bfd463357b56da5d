"""The whole firmware on real MicroPython: the heap that it holds, and seven simulated days between two leaks.

The second leak must alarm as the first did, with no alarm between them, and the heap must not have grown.
"""

import argparse
import math
import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from elba import boards
from elba_core.states import GAS
from tests.device.bench import Bench
from tests.device.scales import weigh

_LEAK = 0.3  # fall of ln R
_DAILY_SWING = 0.1  # of ln R
_DRIFT_A_DAY = -0.03
_STEP_S = 120
_HEAP_SLACK = 1024  # the collector is conservative, so a stale pointer can hold a little


def _leak(bench: Bench) -> tuple[float, int, int]:
    """Seconds until the alarm, its peak, and the heap once it is over."""
    bench.set("listening", True)
    bench.gas(_LEAK)
    samples = bench.run(60)
    bench.gas(0)
    bench.until("air", key="state")
    bench.must("mute")
    bench.run(60)
    bench.set("listening", False)
    steps = next((count for count, sample in enumerate(samples, 1) if sample.state == GAS), math.inf)
    return steps * bench.config["period_ms"] / 1000, max(s.level for s in samples), bench.call("heap")


def _endure(folder: Path, days: float, hz: float) -> bool:
    board = folder / "starter.toml"
    board.write_text(
        re.sub(r"(?m)^sample_hz = \S+", f"sample_hz = {hz}", boards.load("starter").source), "utf-8"
    )
    bench = Bench(folder / "flash", "micropython", board, button=None)
    try:
        bench.set("hardware.first_tick", -round(days / 2 * 86_400_000) % (1 << 30))  # wraps halfway
        bench.set("listening", False)
        bench.run(3600)
        first = _leak(bench)
        for time_s in range(0, round(days * 86_400), _STEP_S):
            day = time_s / 86_400
            factor = math.exp(_DAILY_SWING * math.sin(2 * math.pi * day) + _DRIFT_A_DAY * day)
            bench.set("world.air_ohms", [ohms * factor for ohms in bench.config["air_ohms"]])
            bench.run(_STEP_S)
        last = _leak(bench)
        bench.set("listening", True)
        events = [entry.fields["what"] for entry in bench.log()]
        status, erases = bench.status(), bench.get("erases")
    finally:
        bench.close()
    for name, (delay_s, peak, heap) in ("day 1", first), (f"after {days:g} days", last):
        print(f"{name}: alarm within {delay_s} s, peak level {peak}, heap {heap} bytes with the test rig")
    print(
        f"{events.count('gas')} alarms, {events.count('start')} start, {status['late']} of {status['n']} late"
    )
    print(f"{sum(erases)} flash erases, at most {max(erases)} of one block")
    return (
        last[0] <= first[0] + 1 / hz < 60
        and abs(last[1] - first[1]) <= 2
        and last[2] <= first[2] + _HEAP_SLACK
        and (events.count("gas"), events.count("start"), status["late"]) == (2, 1, "0")
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=float, default=7)
    parser.add_argument(
        "--hz", type=float, default=0.2, help="the starter's own 2 takes several times as long"
    )
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        for name in "starter", "array16":
            held = weigh(Path(folder, name), "32-bit", name, "free")
            print(f"{name}: {held['code']} bytes of heap for code, {held['data']} for data, on 32 bits")
        passed = _endure(Path(folder), options.days, options.hz)
    print("passed" if passed else "FAILED")
    return not passed


if __name__ == "__main__":
    sys.exit(main())
