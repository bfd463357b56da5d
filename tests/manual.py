"""The manual's pages, taken apart into examples, command lines and links."""

import re
import shlex
import textwrap
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parent.parent
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]

_BLOCK = re.compile(r"(?ms)^(?P<above>[^\n]*)\n+ *```(?P<language>\w*)\n(?P<text>.*?)^ *```$")


@dataclass(frozen=True)
class Block:
    language: str
    text: str
    above: str  # the last line before it
    line: int  # of its text, in the page

    @property
    def runs(self):
        return self.above.strip() != "<!-- not run -->"

    @property
    def file_name(self):
        return (found := re.search(r"\bas `([^`]+)`:$", self.above)) and found[1]


@dataclass(frozen=True)
class Command:
    arguments: list[str]
    stdin: str | None
    stdout: str | None
    piped: bool  # with some program other than cat


def blocks(text):
    return [
        Block(
            found["language"],
            textwrap.dedent(found["text"]),
            found["above"],
            text.count("\n", 0, found.start("text")),
        )
        for found in _BLOCK.finditer(text)
    ]


def prose(text):
    return _BLOCK.sub(r"\g<above>", text)


def commands(script):
    """Each `elba` command in some lines of shell."""
    for line in script.replace("\\\n", " ").splitlines():
        if not re.search(r"(^|[|&$] ) *elba( |$)", line):
            continue
        for pipeline in re.split(r" && ", re.sub(r"^ *\$ | +#.*", "", line)):
            stages = [
                shlex.split(stage)
                for stage in re.sub(r"^ *cat (\S+) \| ([^|]*)", r"\2 < \1 ", pipeline).split(" | ")
            ]
            for words in stages:
                files = {mark: _take(words, mark) for mark in "<>"}
                if words[0] == "elba":
                    yield Command(words[1:], files["<"], files[">"], len(stages) > 1)


def _take(words, mark):
    if mark not in words:
        return None
    at = words.index(mark)
    words.pop(at)
    return words.pop(at)


def mentions(text):
    """Every `elba` command on a page: in blocks, indented, or in the run of the text."""
    scripts = [block.text for block in blocks(text) if block.language in ("sh", "console", "text", "")]
    scripts += re.findall(r"(?m)^    (elba .*)", prose(text))
    scripts += re.findall(r"`(elba [^`]+)`", prose(text).replace("\n", " "))
    return [command for script in scripts for command in commands(script)]


def links(text):
    targets = re.findall(r"\]\(([^)\s]+)|\b(?:src|href)=\"([^\"]+)", prose(text))
    return [target for target in map("".join, targets) if not re.match(r"\w+:", target)]


def anchors(text):
    """As GitHub makes them of the headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(text))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
