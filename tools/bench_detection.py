"""Score the detector and its peers on simulated cases, or on a folder of labelled recordings.

Prints Markdown tables. docs/studying.md defines the figures. The peers need the `bench` extra.
Families whose names begin with real-, mixed- or sim- are summed up as REAL, MIXED and SIM.
"""

import argparse
import re
from collections.abc import Callable, Collection, Iterable, Sequence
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
from elba.detection.parameters import MEMBERS
from elba.detection.replay import detect
from elba.detection.scoring import UNSCORED_S, Figures, Tally, Truth, summarise
from elba.errors import ElbaError, InputError
from elba.recordings.reader import read
from elba.recordings.recording import Recording
from elba.recordings.writer import write
from elba.simulation.cases import FAMILIES, draw_case
from elba.text import printable
from elba_core.states import SENSITIVITY_NAMES

GROUPS = ("REAL", "MIXED", "SIM", "OTHER")


@dataclass(frozen=True)
class Case:
    family: str
    source: int | Path  # a seed or a file

    @property
    def group(self) -> str:
        prefix = self.family.partition("-")[0].upper() if isinstance(self.source, Path) else "SIM"
        return prefix if prefix in GROUPS else "OTHER"

    def size(self) -> int:
        """A guess at the work that it takes."""
        return self.source.stat().st_size if isinstance(self.source, Path) else 0

    def load(self) -> Recording:
        if isinstance(self.source, Path):
            return read(self.source)
        return draw_case(self.family, self.source)

    def __str__(self) -> str:
        return str(self.source) if isinstance(self.source, Path) else f"{self.family}, seed {self.source}"


Scorer = Callable[[Recording, Truth], Tally | None]
Results = list[tuple[Case, dict[str, Tally]]]


def _elba(sensitivity: str = "normal", without: Collection[str] = ()) -> Scorer:
    return lambda recording, truth: truth.score_states(detect(recording, None, sensitivity, without).state)


def _fitted(recording: Recording, truth: Truth) -> Tally | None:
    """None where the fit is refused, as it is when the first minutes hold gas."""
    start_s = float(recording.time_s[0])
    try:
        params = fit([replace(recording, labels=None)], air=[(start_s, start_s + UNSCORED_S)])
    except InputError:
        return None
    return truth.score_states(detect(recording, params).state)


def _peer(answers: Callable[[Recording], peers.Answers]) -> Scorer:
    return lambda recording, truth: truth.score(*answers(recording))


def _paper(settings: PaperSettings) -> Scorer:
    return lambda recording, truth: truth.score_states(paper_detect(recording, settings).state)


ELBA, FITTED = "Elba", "Elba, fitted"
PEERS = {
    "Fixed Rs/R0 thresholds": _peer(peers.fixed_threshold),
    "Thresholds on tracking baselines": _peer(peers.tracking_threshold),
    "Sensirion VOC index": _peer(peers.sensirion_index),
    "ELBA as published": _paper(PaperSettings()),
    "ELBA as published, learning on 180-300 s": _paper(PaperSettings(preheat_s=180, learn_s=120)),
}
SENSITIVITIES = {
    ELBA if name == "normal" else f"Elba, {name} sensitivity": _elba(name) for name in SENSITIVITY_NAMES
}
LEFT_OUT = {f"without {member}": _elba(without=[member]) for member in MEMBERS}
ALONE = {
    f"{model} alone, {name} sensitivity": _elba(name, set(MEMBERS) - {model})
    for model in ("gaussian", "mahalanobis")
    for name in SENSITIVITY_NAMES
}
SCORERS = {**SENSITIVITIES, FITTED: _fitted, **PEERS, **LEFT_OUT, **ALONE}

# The detectors that each table needs. One that several tables show runs once.
TABLES = {
    "peers": [ELBA, *PEERS],
    "families": [ELBA],
    "fitted": [ELBA, FITTED],
    "sensitivity": [*SENSITIVITIES],
    "ablation": [*SENSITIVITIES, *LEFT_OUT, *ALONE],
    "failures": [ELBA],
}


def score_case(detectors: Sequence[str], case: Case) -> dict[str, Tally]:
    recording = case.load()
    try:
        truth = Truth(recording)
        return {name: tally for name in detectors if (tally := SCORERS[name](recording, truth))}
    except InputError as error:
        raise InputError(f"{case}: {error}") from None


def score_cases(detectors: Sequence[str], cases: Sequence[Case]) -> Results:
    """The longest go first, so that no core is left alone with one at the end."""
    queue = sorted(cases, key=Case.size, reverse=True)
    tallies = dict(zip(queue, map_on_cores(partial(score_case, detectors), queue), strict=True))
    return [(case, tallies[case]) for case in cases]


def write_case(folder: Path, case: Case) -> None:
    (folder / case.family).mkdir(parents=True, exist_ok=True)
    write(case.load(), folder / case.family / f"{case.source:03}.csv.gz")


def table(name: str, results: Results) -> str:
    if name == "failures":
        failed = [
            r for r in results if r[1][ELBA].missed or r[1][ELBA].false_alarms or r[1][ELBA].silent_rows
        ]
        rows = [(r[0].group, str(r[0]), _figures([r], ELBA)) for r in failed]
        return _markdown("A miss, a false alarm or a silence", rows)
    rows = []
    for group in GROUPS:
        if members := [r for r in results if r[0].group == group]:
            rows += [(group, *row) for row in _rows(name, members)]
    return _markdown("Family" if name == "families" else "Detector", rows)


def _rows(name: str, results: Results) -> list[tuple[str, Figures]]:
    if name != "families":
        return [(detector, _figures(results, detector)) for detector in TABLES[name]]
    families = dict.fromkeys(case.family for case, _ in results)
    rows = [(f, _figures([r for r in results if r[0].family == f], ELBA)) for f in families]
    return [*rows, ("all", _figures(results, ELBA))]


def _figures(results: Results, detector: str) -> Figures:
    return summarise((case.family, tallies.get(detector) or tallies[ELBA]) for case, tallies in results)


def _markdown(heading: str, rows: Iterable[tuple[str, str, Figures]]) -> str:
    lines = [["Group", heading, *Figures.HEADINGS], ["-", "-", *["-:"] * len(Figures.HEADINGS)]]
    lines += [
        [group, re.sub(r"[\\|<\[*_`]", r"\\\g<0>", printable(name)), *figures.cells()]
        for group, name, figures in rows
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
        results = score_cases(detectors, cases)
    except (ElbaError, OSError) as error:
        parser.exit(2, printable(str(error)) + "\n")
    for group in GROUPS:
        if counts := [tallies[ELBA] for case, tallies in results if case.group == group]:
            total = sum(counts, Tally())
            hours = total.air_s / 3600
            print(f"{group}: {len(counts)} cases, {total.events} gas events, {hours:,.1f} hours of air.")
    if FITTED in detectors and (refused := sum(FITTED not in tallies for _, tallies in results)):
        print(f"The fit refused the first {UNSCORED_S:.0f} s of {refused} of them; those are self-learned.")
    for name in args.tables:
        print(f"\n## {name.capitalize()}\n\n{table(name, results)}")


if __name__ == "__main__":
    main()
