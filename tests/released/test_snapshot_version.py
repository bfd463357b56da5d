"""A snapshot's tables change only with its version, or old recordings would be restored wrongly.

Raise the version in codec.py, unless it is not released yet. Then list its tables with
`python -m tests.released.test_snapshot_version`.
"""

from pathlib import Path

from elba_core import snapshot
from elba_core.channel import Channel
from elba_core.detector import Detector

SNAPSHOT = snapshot.take(Detector([Channel("a"), Channel("b"), Channel("c")]))
LAYOUT = [f"{name} {len(table)}" for name, table in sorted(SNAPSHOT.tables.items())]
LISTED = Path(__file__).with_name(f"snapshot-{SNAPSHOT.version}.txt")


def test_the_tables_are_those_of_this_version():
    assert LISTED.read_text().splitlines() == LAYOUT, __doc__


if __name__ == "__main__":
    LISTED.write_text("".join(line + "\n" for line in LAYOUT))
