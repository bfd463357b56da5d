"""A capture of Elba's own console, as any serial terminal saves it."""

import copy
import math
import re
from collections.abc import Iterable, Iterator

import numpy as np

from elba.errors import InputError
from elba.recordings.clock import Timeline
from elba.recordings.headings import Heading, choose
from elba.recordings.options import ReadOptions, items
from elba.recordings.recording import Command, Recording
from elba.recordings.source import Oddity, Source
from elba_core import lines
from elba_core.channel import DIRECTION_NAMES, FRESH, MAX_CHANNELS, OPEN, Channel
from elba_core.states import NO_CLIMATE, STATE_NAMES

# What stands before the kind, such as a terminal's time stamp, is no part of the line.
_LINE = re.compile(r"\b(sample|channel|applied) \w+=.*")
_SEALED = re.compile(r" \*\d+:[0-9A-F]{4}\s*$")


def is_console(head: list[str]) -> bool:
    return any(_SEALED.search(line) and "=" in line for line in head)


def blocks(batches: Iterable[list[str]], options: ReadOptions, source: Source) -> Iterator[Recording]:
    source.kind, source.time = "Elba console capture", "the samples' dt"
    source.extras = {"temperature": "temp", "humidity": "rh"}
    capture = _Capture(options, source)
    for batch in batches:
        for text in batch:
            capture.take(text)
        if capture.samples:
            yield capture.block()


class _Capture:
    def __init__(self, options: ReadOptions, source: Source) -> None:
        self._options, self._source = options, source
        self._timeline = Timeline(source)
        self._described: dict[int, Channel] = {}
        self._channels: dict[int, Channel] = {}  # those in use, by their place in a sample
        self._width = self._number = self._time_ms = 0
        self.samples: list[tuple[int, lines.Sample]] = []
        self._commands: list[Command] = []

    def take(self, text: str) -> None:
        match = _LINE.search(text)
        if match is None:
            return
        try:
            line = lines.parse(match[0].rstrip().encode())
            if line.kind == "sample":
                self._add(lines.parse_sample(line))
            elif line.kind == "channel":
                self._describe(line.fields)
            elif (action := line.fields["action"]) in ("zero", "force-zero"):
                self._commands.append(
                    Command(len(self.samples), "zero" if action == "zero" else "force-zero")
                )
        except InputError:
            raise
        except lines.VersionError as error:
            raise InputError(f"it is in {error}") from None
        except (ValueError, KeyError, OverflowError):
            self._source.counts[Oddity.SKIPPED if text.endswith("\n") else Oddity.CLIPPED] += 1

    def _describe(self, fields: dict[str, str]) -> None:
        direction = fields["direction"]
        self._described[int(fields["index"]) % MAX_CHANNELS] = Channel(
            fields["name"],
            fields["sensor"],
            int(fields["heater_step"]),
            int(direction) if direction.isdigit() else DIRECTION_NAMES.index(direction),
            int(fields["period_ms"]),
        )

    def _add(self, sample: lines.Sample) -> None:
        if not self._width:
            self._choose(len(sample.status))
        elif len(sample.status) != self._width:
            raise InputError(
                f"its samples go from {self._width} channels to {len(sample.status)}: split it there"
            )
        else:
            lost = max(0, sample.number - self._number - 1)
            self._source.counts[Oddity.LOST] += lost
            self._time_ms += max(0, sample.elapsed_ms) * (1 + lost)
        self._number = sample.number
        self.samples.append((self._time_ms, sample))

    def _choose(self, width: int) -> None:
        if width > MAX_CHANNELS:
            raise InputError(f"it has {width} channels, and the limit is {MAX_CHANNELS}")
        self._width = width
        known = [self._described.get(index, Channel(f"s{index + 1}")) for index in range(width)]
        headings = [Heading(channel.name + "_ohm") for channel in known]
        for index, name in choose(items(self._options.channels) or ["*"], headings, "--channels"):
            self._channels[index] = copy.copy(known[index])
            self._channels[index].name = name
            self._source.columns.append((known[index].name, "ohm"))

    def block(self) -> Recording:
        times_ms, samples = zip(*self.samples, strict=True)
        commands = tuple(command for command in self._commands if command.row < len(samples))
        self._commands = [Command(0, command.action) for command in self._commands[len(commands) :]]
        self.samples = []
        used = list(self._channels)
        status = np.array([list(sample.status) for sample in samples], dtype=np.uint8)[:, used]
        ohms = np.array([list(sample.ohms) for sample in samples], dtype=np.float64)[:, used]
        self._source.counts[Oddity.INVALID] += int((status >= OPEN).sum())
        return Recording(
            tuple(self._channels.values()),
            self._timeline.steady(np.array(times_ms) / 1000),
            np.where(status == FRESH, ohms, np.nan),
            status,
            np.array([_from_hundredths(sample.temp_centi_c) for sample in samples]),
            np.array([_from_hundredths(sample.rh_centi_pct) for sample in samples]),
            commands=commands,
            seq=np.array([sample.number for sample in samples], dtype=np.int64),
            source=self._source,
            device_state=np.array([STATE_NAMES[sample.state] for sample in samples], dtype=object),
        )


def _from_hundredths(value: int) -> float:
    return math.nan if value == NO_CLIMATE else value / 100
