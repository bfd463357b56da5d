"""Seven simulated days on real MicroPython and littlefs, between two equal leaks.

The second leak must alarm as the first did, with no alarm between them, and the heap must not have grown.
"""

import argparse
import math
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from elba_core.states import GAS
from tests.device.bench import Bench

_LEAK = 0.3  # fall of ln R
_DAILY_SWING = 0.1  # of ln R
_DRIFT_A_DAY = -0.03
_STEP_S = 60
_HEAP_SLACK = 1024  # the collector is conservative, so a stale pointer can hold a little


def _leak(bench: Bench) -> tuple[float, int, int]:
    """Seconds until the alarm, its peak, and the heap once it is over."""
    bench.set("listening", True)
    bench.run(1)
    bench.gas(_LEAK)
    levels = [sample.level if sample.state == GAS else 0 for sample in bench.run(60)]
    bench.gas(0)
    bench.until("air", key="state")
    bench.press()
    bench.run(60)
    bench.set("listening", False)
    delay_s = next((index + 1) / 2 for index, level in enumerate([*levels, 1]) if level)
    return delay_s, max(levels), bench.call("heap")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=float, default=7)
    days = parser.parse_args().days
    with TemporaryDirectory() as flash:
        bench = Bench(Path(flash), "micropython")
        try:
            bench.set("hardware.first_tick", (1 << 30) - round(days / 2 * 86_400_000))  # wraps halfway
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
            late, erases = bench.status()["late"], bench.get("erases")
        finally:
            bench.close()
    for name, (delay_s, peak, heap) in ("day 1", first), (f"after {days:g} days", last):
        print(f"{name:14} alarm in {delay_s} s, peak level {peak}, heap {heap} bytes with the test rig")
    print(f"{events.count('gas')} alarms, {events.count('start')} start, {late} late samples")
    print(f"{sum(erases)} flash erases, at most {max(erases)} of one block")
    held = (
        last[0] <= first[0] + 0.5 < 5
        and abs(last[1] - first[1]) <= 2
        and last[2] <= first[2] + _HEAP_SLACK
        and (events.count("gas"), events.count("start"), late) == (2, 1, "0")
    )
    print("passed" if held else "FAILED")
    return not held


if __name__ == "__main__":
    sys.exit(main())
