"""What is written comes back exactly, from a file or from a live stream."""

import csv
import gzip
import io
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from elba.errors import InputError
from elba.recordings.files import replacing
from elba.recordings.reader import read, read_blocks
from elba.recordings.recording import Command, Recording
from elba.recordings.writer import RowWriter, write
from elba.text import from_spreadsheet_cell, spreadsheet_cell
from elba_core import codec
from elba_core.channel import FALLS, FRESH, NOT_DUE, OPEN, RAILED, RISES, Channel

CHANNELS = (Channel("mq2", "MQ-2", 0, FALLS, 500), Channel("ox", "MiCS-6814", 3, RISES, 1000))
SNAPSHOT = codec.Document(codec.SNAPSHOT, CHANNELS, {"state": list(range(-5, 900))})


class Pipe(io.RawIOBase):
    """Hands out one piece for each read, as a slow pipe does."""

    def __init__(self, pieces):
        self.pieces, self.sent = iter(pieces), 0

    def readable(self):
        return True

    def readinto(self, buffer):
        piece = next(self.pieces, b"")
        self.sent += 1
        buffer[: len(piece)] = piece
        return len(piece)


def record(path):
    with RowWriter(path, CHANNELS) as writer:
        writer.append(
            7.5, [9830, 0], [FRESH, NOT_DUE], -0.05, 45.2, "air", 15, [Command(0, "snapshot", SNAPSHOT, 500)]
        )
        writer.append(
            8.001, [10**9, 1], [FRESH, FRESH], None, 119.0, "=butane", 16, [Command(0, "zero")], "trace"
        )
        writer.append(10.0, [5, 5], [RAILED, OPEN], seq=20, commands=[Command(0, "snapshot", SNAPSHOT, 1000)])


def plain(names=("a",), labels=None, rows=3):
    ohms = np.arange(1000.0, 1000 + rows * len(names)).reshape(rows, -1)
    status = np.zeros(ohms.shape, np.uint8)
    labels = labels and np.array(labels, dtype=object)
    return Recording(tuple(map(Channel, names)), np.arange(rows) / 2, ohms, status, labels=labels)


@pytest.mark.parametrize("name", ["device.csv", "device.csv.gz"])
def test_a_device_recording_keeps_all_that_replay_needs(tmp_path, name):
    record(tmp_path / name)
    write(read(tmp_path / name), tmp_path / f"again-{name}")
    for found in read(tmp_path / name), read(tmp_path / f"again-{name}"):
        assert found.channels == CHANNELS
        assert found.time_s.tolist() == [7.5, 8.001, 10]
        np.testing.assert_array_equal(found.ohms, [[9830, np.nan], [1e9, 1], [np.nan, np.nan]])
        assert found.status.tolist() == [[FRESH, NOT_DUE], [FRESH, FRESH], [RAILED, OPEN]]
        np.testing.assert_array_equal(
            [found.temp_c, found.rh_pct], [[-0.05, np.nan, np.nan], [45.2, 119, np.nan]]
        )
        assert found.labels.tolist() == ["air", "=butane", ""]
        assert found.seq.tolist() == [15, 16, 20]
        assert found.device_state.tolist() == ["", "trace", ""]
        commands = [(command.row, command.action, command.elapsed_ms) for command in found.commands]
        assert commands == [(0, "snapshot", 500), (1, "zero", None), (2, "snapshot", 1000)]
        assert found.commands[2].document.text() == SNAPSHOT.text()
        assert "3 samples lost between the device and the recording" in found.source.notes()


def test_a_device_recording_is_a_plain_table(tmp_path):
    record(tmp_path / "device.csv")
    frame = pd.read_csv(tmp_path / "device.csv")
    assert frame["time_s"].tolist() == [7.5, 8.001, 10]
    assert frame["mq2_ohm"].dtype == float
    assert frame["ox_fault"].tolist()[2] == "unplugged"


@pytest.mark.parametrize("name", ["live.csv", "live.csv.gz"])
def test_rows_are_on_disk_before_the_writer_closes(tmp_path, name):
    with RowWriter(tmp_path / name, CHANNELS) as writer:
        for row in range(3):
            writer.append(row, [100, 200], [FRESH, FRESH])
            assert len(read(tmp_path / name)) == row + 1


def test_a_recording_cut_at_any_byte_of_its_last_line_has_no_false_reading(tmp_path, load):
    record(tmp_path / "device.csv")
    text = (tmp_path / "device.csv").read_text()
    start = text.rindex("\n", 0, -1) + 1
    for end in [*range(start, start + 60), *range(start + 60, len(text), 397), len(text) - 3]:
        found = load(text[:end])
        assert found.time_s[:2].tolist() == [7.5, 8.001]
        assert (found.status[2:] != FRESH).all()


def test_an_edited_snapshot_or_a_later_version_is_refused(tmp_path, load):
    record(tmp_path / "device.csv")
    text = (tmp_path / "device.csv").read_text()
    with pytest.raises(InputError, match="checksum"):
        load(text.replace("898,899", "898,900"))
    with pytest.raises(InputError, match="format version 2"):
        load(text.replace('{""version"":1', '{""version"":2'))


def test_the_sirens_truth_is_kept_and_a_misspelt_word_is_counted(tmp_path, load):
    found = load("time_s,a_ohm,siren\n0,100,No\n1,100,either\n2,100, yes\n3,100,\n4,100,yse\n")
    assert found.source.notes() == ["1 unknown word for the siren or the device's state, read as empty"]
    write(found, tmp_path / "again.csv")
    assert read(tmp_path / "again.csv").siren.tolist() == ["no", "either", "yes", "", ""]


def test_a_loggers_own_siren_output_is_no_truth(load):
    found = load("time_s,a_ohm,siren\n0,100,0\n1,100,1\n")
    assert (found.siren, found.source.unused) == (None, ["siren"])


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "kept.csv"
    path.write_text("old")
    with pytest.raises(ValueError):
        write(replace(plain(), temp_c=np.zeros(1)), path)
    assert [each.name for each in tmp_path.iterdir()] == ["kept.csv"]
    assert path.read_text() == "old"


def test_a_missing_folder_is_reported_by_the_name_that_was_given(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"out\.csv"), replacing(tmp_path / "none" / "out.csv"):
        pass


def test_names_and_labels_stay_text_in_a_spreadsheet(tmp_path):
    names, labels = ("=cmd|' /C calc'!A0", "+1", "@a", "temp", "1", "a-b", "a_b"), ["-2+3", "=1,2", "'=x"]
    write(plain(names, labels), tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="") as file:
        assert not any(cell.startswith(("=", "+", "-", "@")) for row in csv.reader(file) for cell in row)
    found = read(tmp_path / "out.csv")
    assert tuple(channel.name for channel in found.channels) == names
    assert found.labels.tolist() == labels


@given(st.text("'=+-@ \ta"))
def test_the_guard_on_a_cell_can_be_taken_off(text):
    assert not spreadsheet_cell(text).lstrip().startswith(("=", "+", "-", "@"))
    assert from_spreadsheet_cell(spreadsheet_cell(text)) == text


def test_a_live_row_is_handed_on_before_the_next_arrives():
    pipe = Pipe([b"time_s,a_ohm\n", b"0,100\n", b"1,1", b"01\n", b"2,102\n"])
    seen = [(pipe.sent, block.ohms.tolist()) for block in read_blocks(pipe)]
    assert seen == [(2, [[100]]), (4, [[101]]), (5, [[102]])]


@given(
    st.lists(
        st.tuples(
            st.sampled_from([1, 1, 1, 0, -1, -40, 90]), st.sampled_from(["5000", "", "nan", "0", "7,8"])
        ),
        max_size=25,
    )
)
def test_a_stream_means_the_same_as_a_file_and_no_row_depends_on_a_later_one(rows):
    times = np.cumsum([1] * 25 + [step for step, _ in rows]) / 2
    cells = ["4000"] * 25 + [cell for _, cell in rows]
    lines = [b"time_s,a_ohm\n"] + [
        f"{time},{cell}\n".encode() for time, cell in zip(times, cells, strict=True)
    ]
    whole, live = read(io.BytesIO(b"".join(lines))), read(Pipe(lines))
    assert len(whole) == len(times)
    assert (np.diff(whole.time_s) >= 0).all()
    assert whole.time_s.tolist() == live.time_s.tolist()
    assert whole.status.tolist() == live.status.tolist()
    assert whole.source.notes() == live.source.notes()


def test_a_stream_is_read_in_constant_memory():
    def peak(blocks):
        pieces = (
            b"time_s,a_ohm\n" * (at == 0) + b"".join(b"%d,5000\n" % (at * 300 + row) for row in range(300))
            for at in range(blocks)
        )
        tracemalloc.start()
        assert sum(map(len, read_blocks(Pipe(pieces)))) == blocks * 300
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(50) < 1.5 * peak(5)


def test_a_packed_stream_is_read_and_left_open():
    stream = io.BytesIO(gzip.compress(b"time_s,a_ohm\n0,100\n"))
    assert read(stream).ohms.tolist() == [[100]]
    assert not stream.closed


def test_commands_keep_their_rows_in_a_long_recording(tmp_path):
    write(replace(plain(rows=25_000), commands=(Command(24_000, "force-zero"),)), tmp_path / "long.csv")
    assert read(tmp_path / "long.csv").commands == (Command(24_000, "force-zero"),)
