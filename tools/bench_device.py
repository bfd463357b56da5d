"""What the detector costs on the device. Prints the table of docs/device-cost.md, and fails past its bounds.

Needs valgrind and qemu-xtensa.  Run:  python -m tools.bench_device [--quick]
"""

import argparse
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import mean

import numpy as np

from elba.simulation.gases import REDUCING
from elba.simulation.scene import Scene
from elba_core import snapshot, tuning
from elba_core.channel import Channel
from elba_core.detector import Detector
from elba_core.neighbours import CAPACITY
from elba_core.states import AIR, GAS, LEARNING, NEIGHBOURS, NO_SCORE, TRACE
from tools import callgrind, toolchain
from tools.callgrind import Excerpt
from tools.kernels import emulator, mpy, recorder, source
from tools.runs import ON_DEVICE, Step, actions_of, steps_of, write_run

CHANNELS = (1, 3, 8, 16)
BOUNDED_CHANNELS = 3
MOST_INSTRUCTIONS = {AIR: 60_000, GAS: 100_000}
MOST_HEAP_BYTES = 4096

_EXCERPT_STEPS = 2 * tuning.REVIEW_S  # at 2 Hz, one whole round of ticks and a review
_PHASES = {LEARNING: "while learning", AIR: "in clean air", GAS: "in gas, store full"}
_HEAP = "Heap once learned, bytes"


def simulate(count: int) -> tuple[Sequence[Channel], list[Step]]:
    """Clean air at 2 Hz with a climate sensor, then enough gases to fill the store, then one more."""
    scene = Scene(np.random.default_rng(0), channels=(count, count))
    scene.noise, scene.logs_climate, scene.glitches_per_hour = 0.002, True, 0
    scene.wait((720, 720))
    for gas in REDUCING[:6]:
        scene.expose((1, 1), (50, 50), gas, plume=False)
        scene.wait((200, 200))
    recording = scene.record()
    return recording.channels, steps_of(recording)


def _step(detector: Detector, step: Step) -> int:
    return detector.step(step.elapsed_ms, step.ohms, bytes(step.status), step.temp_centi_c, step.rh_centi_pct)


def find_excerpts(channels: Sequence[Channel], steps: list[Step]) -> dict[int, Excerpt]:
    """The last steps of learning, the last of clean air before any gas, and the first in a later alarm."""
    detector, states, searched = Detector(channels), [], []
    for step in steps:
        full = detector.ensemble.neighbours.stored == CAPACITY
        states.append(_step(detector, step))
        searched.append(full and states[-1] == GAS and detector.scores_q8()[NEIGHBOURS] != NO_SCORE)
    size = _EXCERPT_STEPS
    alarms = (row for row in range(1, len(steps)) if states[row - 1] != GAS and searched[row])
    starts = {LEARNING: states.index(AIR) - size, AIR: states.index(TRACE) - size - 20, GAS: next(alarms, 0)}

    detector, done, excerpts = Detector(channels), 0, {}
    for state, start in starts.items():
        if set(states[start : start + size]) != {state} or all(searched[start : start + size]) != (
            state == GAS
        ):
            sys.exit(f"The run has no {size} steps {_PHASES[state]}: change simulate().")
        for step in steps[done:start]:
            _step(detector, step)
        excerpts[state], done = Excerpt(snapshot.take(detector), steps[start : start + size]), start
    return excerpts


def xtensa_instructions(excerpt: Excerpt) -> float:
    detector = Detector(excerpt.start.channels)
    snapshot.restore(detector, excerpt.start)
    with recorder.recording(source.all_kernels()) as calls:
        for step in excerpt.steps:
            _step(detector, step)
    return emulator.instructions(calls, "xtensawin") / len(excerpt.steps)


def heap_bytes(channels: Sequence[Channel], steps: list[Step]) -> int:
    with tempfile.TemporaryDirectory() as folder:
        run = write_run(Path(folder, "run.jsonl"), channels, actions_of(steps))
        return int(toolchain.run_script("32-bit", ON_DEVICE / "weigh.py", run))


def measure(count: int) -> dict[str, float]:
    channels, steps = simulate(count)
    excerpts = find_excerpts(channels, steps)
    figures: dict[str, float] = {}

    for state, phase in _PHASES.items():
        figures[f"Step {phase}"] = mean(callgrind.count("viper", excerpts[state]))
    whole_run = Excerpt(snapshot.take(Detector(channels)), steps)
    figures["Worst step of the run"] = max(callgrind.count("viper", whole_run))
    figures[f"With the heap locked, {_PHASES[GAS]}"] = mean(callgrind.count("locked", excerpts[GAS]))
    for state in (AIR, GAS):
        figures[f"Same source as bytecode, {_PHASES[state]}"] = mean(
            callgrind.count("bytecode", excerpts[state])
        )
    for state in (AIR, GAS):
        figures[f"Kernels alone on Xtensa, {_PHASES[state]}"] = xtensa_instructions(excerpts[state])
    figures[_HEAP] = heap_bytes(channels, steps)
    for architecture in mpy.ARCHITECTURES:
        sizes = [len(mpy.compiled(file, architecture)) for file in source.detector_files()]
        figures[f"Flash for {architecture}, bytes"] = sum(sizes)
    return figures


def table(columns: dict[int, dict[str, float]]) -> str:
    rows = [["Channels", *map(str, columns)], ["-", *["-:"] * len(columns)]]
    for name in next(iter(columns.values())):
        rows.append([name, *[f"{figures[name]:,.0f}" for figures in columns.values()]])
    return "\n".join("| " + " | ".join(row) + " |" for row in rows)


def within_bounds(figures: dict[str, float]) -> bool:
    bounds = {}
    for state, most in MOST_INSTRUCTIONS.items():
        step = figures[f"Step {_PHASES[state]}"]
        bounds[f"{step:,.0f} instructions a step {_PHASES[state]} (at most {most:,})"] = step <= most
    heap = figures[_HEAP]
    bounds[f"{heap:,.0f} bytes of heap (at most {MOST_HEAP_BYTES:,})"] = heap <= MOST_HEAP_BYTES
    print(f"\nAt {BOUNDED_CHANNELS} channels:")
    for text, met in bounds.items():
        print(f"  {'ok    ' if met else 'FAILED'} {text}")
    return all(bounds.values())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help=f"{BOUNDED_CHANNELS} channels only")
    columns = {
        count: measure(count) for count in ([BOUNDED_CHANNELS] if parser.parse_args().quick else CHANNELS)
    }
    print(table(columns))
    return 0 if within_bounds(columns[BOUNDED_CHANNELS]) else 1


if __name__ == "__main__":
    sys.exit(main())
