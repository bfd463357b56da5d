"""Score the detector and its peers on simulated cases, or on a folder of labelled recordings.

Prints Markdown tables. docs/studying.md defines the figures. The peers need the `bench` extra.
"""

import argparse
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from elba.detection import peers
from elba.detection.evaluate import find_recordings
from elba.detection.fitting import fit
from elba.detection.paper import paper_detect
from elba.detection.paper_settings import PaperSettings
from elba.detection.parallel import map_on_cores
from elba.detection.replay import detect
from elba.detection.scoring import UNSCORED_S, Figures, Mask, Tally, Truth, summarise
from elba.errors import ElbaError, InputError
from elba.recordings.reader import read
from elba.recordings.recording import Recording
from elba.recordings.writer import write
from elba.simulation.cases import FAMILIES, draw_case
from elba.text import printable
from elba_core.states import MODEL_NAMES


@dataclass(frozen=True)
class Case:
    family: str
    source: int | Path  # a seed or a file

    def load(self) -> Recording:
        return read(self.source) if isinstance(self.source, Path) else draw_case(self.family, self.source)

    def __str__(self) -> str:
        return str(self.source) if isinstance(self.source, Path) else f"{self.family}, seed {self.source}"


Scorer = Callable[[Recording, Truth], Tally | None]
Results = list[tuple[Case, dict[str, Tally]]]


def _elba(sensitivity: str = "normal", without: tuple[str, ...] = ()) -> Scorer:
    return lambda recording, truth: truth.score_states(detect(recording, None, sensitivity, without).state)


def _fitted(recording: Recording, truth: Truth) -> Tally | None:
    """None where the fit is refused, as it is when the first minutes hold gas."""
    start_s = float(recording.time_s[0])
    try:
        params = fit([replace(recording, labels=None)], air=[(start_s, start_s + UNSCORED_S)])
    except InputError:
        return None
    return truth.score_states(detect(recording, params).state)


def _peer(alarm: Callable[[Recording], Mask]) -> Scorer:
    return lambda recording, truth: truth.score(alarm(recording))


def _paper(settings: PaperSettings) -> Scorer:
    return lambda recording, truth: truth.score_states(paper_detect(recording, settings).state)


ELBA, FITTED = "Elba, self-learned", "Elba, fitted"
PEERS = {
    "Fixed Rs/R0 threshold": _peer(peers.fixed_threshold),
    "Threshold on a tracking baseline": _peer(peers.tracking_threshold),
    "Sensirion VOC index": _peer(peers.sensirion_index),
    "ELBA as published": _paper(PaperSettings()),
    "ELBA as published, learning on 180-300 s": _paper(PaperSettings(preheat_s=180, learn_s=120)),
}
ABLATIONS = {f"without {name}": _elba(without=(name,)) for name in (*MODEL_NAMES, "veto")}
SENSITIVITIES = {f"{name} sensitivity": _elba(name) for name in ("low", "high")}
SCORERS = {ELBA: _elba(), FITTED: _fitted, **PEERS, **ABLATIONS, **SENSITIVITIES}

# The detectors that each table needs.
TABLES = {
    "peers": [ELBA, FITTED, *PEERS],
    "families": [ELBA],
    "fitted": [FITTED, ELBA],
    "ablation": [ELBA, *ABLATIONS],
    "sensitivity": ["low sensitivity", ELBA, "high sensitivity"],
    "failures": [ELBA],
}


def score_case(detectors: Sequence[str], case: Case) -> dict[str, Tally]:
    recording = case.load()
    try:
        truth = Truth(recording)
        return {name: tally for name in detectors if (tally := SCORERS[name](recording, truth))}
    except InputError as error:
        raise InputError(f"{case}: {error}") from None


def write_case(folder: Path, case: Case) -> None:
    (folder / case.family).mkdir(parents=True, exist_ok=True)
    write(case.load(), folder / case.family / f"{case.source:03}.csv.gz")


def table(name: str, results: Results) -> str:
    detector = TABLES[name][0]
    if name in ("families", "fitted"):
        families = dict.fromkeys(case.family for case, _ in results)
        rows = [(f, _figures([r for r in results if r[0].family == f], detector)) for f in families]
        return _markdown(f"Family ({detector})", [*rows, ("all", _figures(results, detector))])
    if name == "failures":
        failed = [r for r in results if r[1][detector].missed or r[1][detector].false_alarms]
        return _markdown("A miss or a false alarm", [(str(r[0]), _figures([r], detector)) for r in failed])
    return _markdown("Detector", [(each, _figures(results, each)) for each in TABLES[name]])


def _figures(results: Results, detector: str) -> Figures:
    return summarise((case.family, tallies.get(detector) or tallies[ELBA]) for case, tallies in results)


def _markdown(heading: str, rows: Iterable[tuple[str, Figures]]) -> str:
    lines = [[heading, *Figures.HEADINGS], ["-", *["-:"] * len(Figures.HEADINGS)]]
    lines += [
        [re.sub(r"[\\|<\[*_`]", r"\\\g<0>", printable(name)), *figures.cells()] for name, figures in rows
    ]
    return "\n".join("| " + " | ".join(cells) + " |" for cells in lines)


def _cases(args: argparse.Namespace) -> list[Case]:
    if not args.cases:
        seeds = range(args.first_seed, args.first_seed + args.seeds)
        return [Case(family, seed) for family in args.family or FAMILIES for seed in seeds]
    cases = [Case(path.resolve().parent.name, path) for path in find_recordings([args.cases])]
    if absent := set(args.family) - {case.family for case in cases}:
        raise InputError(f"{args.cases} has no family named {', '.join(sorted(absent))}")
    return [case for case in cases if not args.family or case.family in args.family]


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    place = parser.add_mutually_exclusive_group()
    place.add_argument("--cases", type=Path, metavar="FOLDER", help="score FOLDER/FAMILY/*.csv[.gz]")
    place.add_argument("--write", type=Path, metavar="FOLDER", help="write the simulated cases there instead")
    parser.add_argument("--family", nargs="+", default=[], help="only these: " + ", ".join(FAMILIES))
    parser.add_argument("--seeds", type=int, default=4, help="simulated cases in each family (default: 4)")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=["peers", "families"])
    args = parser.parse_args(argv)
    if args.seeds < 1 or args.first_seed < 0:
        parser.error("--seeds counts from 1, and --first-seed from 0")
    if "peers" in args.tables and not args.write and not find_spec("sensirion_gas_index_algorithm"):
        parser.error('the peers table needs Sensirion\'s index: pip install ".[bench]"')
    try:
        cases = _cases(args)
        if args.write:
            map_on_cores(partial(write_case, args.write), cases)
            print(f"Wrote {len(cases)} cases to {args.write}")
            return
        detectors = list(dict.fromkeys(detector for name in args.tables for detector in TABLES[name]))
        results = list(zip(cases, map_on_cores(partial(score_case, detectors), cases), strict=True))
    except (ElbaError, OSError) as error:
        parser.exit(2, printable(str(error)) + "\n")
    total = sum((tallies[ELBA] for _, tallies in results), Tally())
    print(f"{len(cases)} cases, {total.events} gas events, {total.air_s / 3600:.1f} hours of clean air.")
    if FITTED in detectors and (refused := sum(FITTED not in tallies for _, tallies in results)):
        print(f"The fit refused the first {UNSCORED_S:.0f} s of {refused} of them; those are self-learned.")
    for name in args.tables:
        print("\n" + table(name, results))


if __name__ == "__main__":
    main()
