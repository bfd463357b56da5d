"""Benchmark the detector on simulated recordings."""

import argparse
from pathlib import Path

from elba.recordings.writer import write
from elba.simulation.cases import FAMILIES, draw_case


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--family", nargs="+", choices=FAMILIES, default=list(FAMILIES))
    parser.add_argument("--seeds", type=int, default=4)
    parser.add_argument("--first-seed", type=int, default=0)
    args = parser.parse_args()
    for family in args.family:
        (args.write / family).mkdir(parents=True, exist_ok=True)
        for seed in range(args.first_seed, args.first_seed + args.seeds):
            write(draw_case(family, seed), args.write / family / f"{seed:03}.csv.gz")


if __name__ == "__main__":
    main()
