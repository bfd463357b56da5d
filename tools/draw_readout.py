"""Draws docs/readout.svg: the readout of `elba demo` as the level peaks."""

import io
import re

from rich.console import Console

from elba.views.readout import Readout
from elba.virtual.tour import TITLE, tour
from tools import toolchain


def main() -> None:
    moments = list(tour())
    peak = max(range(len(moments)), key=lambda index: moments[index].sample.level)
    readout = Readout(TITLE)
    for moment in moments[: peak + 1]:
        readout.add(moment.story, moment.sample, moment.events)
    console = Console(file=io.StringIO(), width=88, record=True, color_system="truecolor")
    console.print(readout)
    picture = console.export_svg(title="elba demo", unique_id="elba")
    picture = re.sub(r"\s*@font-face \{.*?\}|\s*<!--.*?-->", "", picture, flags=re.DOTALL)  # fetches nothing
    picture = picture.replace("Fira Code,", "Fira Code, Menlo, Consolas, DejaVu Sans Mono,")
    (toolchain.ROOT / "docs/readout.svg").write_text(picture, "utf-8")


if __name__ == "__main__":
    main()
