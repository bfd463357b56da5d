"""Scores the ensemble, each of its models, the paper's algorithm and a plain threshold against labels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from elba.detection.diversity import Ballots, Diversity, count_ballots, diversities
from elba.detection.paper import paper_detect
from elba.detection.paper_settings import PaperSettings
from elba.detection.peers import ALARM_RS_R0, RS_R0, fixed_threshold
from elba.detection.replay import detect
from elba.detection.scoring import Figures, Tally, Truth, summarise
from elba.errors import InputError
from elba.recordings.recording import Recording
from elba_core.codec import Document
from elba_core.states import MODEL_NAMES


@dataclass(frozen=True)
class Counts:
    """What one recording adds to an evaluation."""

    tallies: dict[str, Tally]  # "ensemble", each model, "paper" and "threshold"
    ballots: dict[str, Ballots]  # "ensemble" and "paper"


@dataclass(frozen=True)
class Evaluation:
    figures: dict[str, Figures]
    diversity: dict[str, list[Diversity]]


def count(
    recording: Recording,
    params: Document | None = None,
    sensitivity: str = "normal",
    paper: PaperSettings | None = None,
    rs_r0: float = RS_R0,
    alarm_rs_r0: float = ALARM_RS_R0,
) -> Counts:
    truth = Truth(recording)
    ours, published = detect(recording, params, sensitivity), paper_detect(recording, paper)
    alarm = ours.state == "gas"  # in which no model has a say
    tallies = {
        "ensemble": truth.score_states(ours.state),
        **{name: truth.score(ours.votes[:, model], alarm) for model, name in enumerate(MODEL_NAMES)},
        "paper": truth.score_states(published.state),
        "threshold": truth.score(*fixed_threshold(recording, rs_r0, alarm_rs_r0)),
    }
    ballots = {
        name: count_ballots(detection.votes[truth.scored & np.isin(detection.state, ("air", "trace", "gas"))])
        for name, detection in (("ensemble", ours), ("paper", published))
    }
    return Counts(tallies, ballots)


def combine(counts: Sequence[tuple[str, Counts]]) -> Evaluation:
    """The evaluation of one or more (family, counts) pairs."""
    first = counts[0][1]
    return Evaluation(
        {name: summarise((family, c.tallies[name]) for family, c in counts) for name in first.tallies},
        {name: diversities(np.sum([c.ballots[name] for _, c in counts], axis=0)) for name in first.ballots},
    )


def find_recordings(paths: Iterable[Path]) -> list[Path]:
    """The files among `paths`, and the CSV files at any depth in the folders; each once."""
    found: dict[Path, Path] = {}
    for path in paths:
        files = sorted(filter(_is_table, path.rglob("[!.]*"))) if path.is_dir() else [path]
        if not files:
            raise InputError(f"{path}: the folder holds no .csv or .csv.gz file")
        found.update((file.resolve(), file) for file in files)
    return list(found.values())


def _is_table(path: Path) -> bool:
    return path.name.lower().endswith((".csv", ".csv.gz")) and path.is_file()
