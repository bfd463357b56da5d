"""The console, for a person at a terminal and for a program."""

import random

import pytest

from elba_core import codec, lines, parameters, snapshot
from elba_core.channel import FRESH, Channel
from elba_core.detector import Detector
from elba_core.states import GAS, TRACE
from tests.core.test_naming import model_document
from tests.device.bench import FAINT, STRONG


def channels(bench):
    return [Channel(*fields) for fields in bench.config["channels"]]


def gas_model(bench):
    patterns = {"coffee": [-1.0, -0.8, -0.6], "ethanol": [-0.2, -0.5, -1.0]}
    return model_document(channels(bench), patterns).text().encode()


def test_every_command_that_help_lists_can_be_typed(ready, platform):
    bench = ready(platform)
    usages = [line.text.split(":")[0] for line in bench.ask("help")[:-1]]
    names = [part.split()[0] for usage in usages for part in usage.split(", ")]
    assert {"status", "zero", "mute", "log", "params", "bump"} <= set(names)
    for name in names:
        first = len(bench.lines)
        bench.type(f" {name.upper()}x\x7f\r\n".encode())
        bench.run(1)
        (last,) = [line for line in bench.lines[first:] if line.kind in ("ok", "error")]
        assert last.fields.get("code") in (None, "usage", "refused"), vars(last)
    assert bench.run(3)
    assert len(bench.events("start")) == 2


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("fly", "unknown"),
        ("zero now", "usage"),
        ("log -1", "usage"),
        ("status a b c", "usage"),
        ("clock 5", "usage"),
        ("mute", "refused"),
        ("bump", "refused"),
        ("get parameters", "missing"),
        ("get model", "missing"),
        ("read 0", "transfer"),
        ("commit", "transfer"),
        ("put model 99999999999", "transfer"),
    ],
)
def test_a_bad_command_is_told_why(new, command, code):
    bench = new()
    bench.run(1)
    (answer,) = bench.ask(command)
    assert (answer.kind, answer.fields["code"]) == ("error", code)
    assert answer.text


def test_garbage_changes_nothing(ready, platform):
    calm, noisy = ready(platform), ready(platform)
    for bench in calm, noisy:
        bench.gas(STRONG)
    rng = random.Random(1)
    good = lines.request(1, "zero --force")
    garbage = [rng.randbytes(3000).replace(b"\x03", b""), b"zero --force" + b" " * 500, b"zero\xff --force"]
    garbage += [good[:at] + b"\n" + good[at + 1 :] for at in range(1, len(good) - 2)]
    garbage += [good[:at] + bytes([good[at] ^ 4]) + good[at + 1 :] for at in range(1, len(good) - 2)]
    garbage += [
        lines.compose("restart"),
        lines.compose("status", [("shown", "air")]),
    ]  # its own lines, echoed
    noisy.type(b"\n".join(garbage) + b"\n")
    decisions = [[(s.number, s.shown, s.revision, s.muted_s) for s in b.run(30)] for b in (calm, noisy)]
    assert decisions[0] == decisions[1]
    assert "ok" not in {line.kind for line in noisy.lines}
    assert noisy.status()["late"] == "0"


def test_quiet_stops_the_samples_until_a_program_speaks(ready):
    bench = ready()
    bench.type(b"quiet\n")
    bench.run(1)
    bench.gas(STRONG)
    assert bench.run(12) == []
    assert bench.events("gas")
    bench.status()
    assert bench.run(1)


def test_a_snapshot_and_the_lines_after_it_replay_exactly(ready, learned, platform):
    bench = ready(platform)
    bench.gas(FAINT)
    bench.run(7)
    start = codec.decode(bench.fetch("snapshot").decode(), codec.SNAPSHOT)
    after = int(bench.fetched["after"])
    bench.must("zero --force")
    bench.alarm(2)
    assert bench.push("parameters", learned()).kind == "ok"
    bench.gas(0)
    bench.run(200)
    bench.ask("zero")
    bench.run(10)

    detector = Detector(channels(bench))
    snapshot.restore(detector, start)
    replayed = set()
    for line in bench.lines:
        if line.kind == "applied" and line.fields["action"] == "parameters":
            parameters.load(detector, codec.decode(learned().decode(), codec.PARAMETERS))
        elif line.kind == "applied":
            assert detector.zero(line.fields["action"] == "force-zero")
        elif line.kind == "sample" and (s := lines.parse_sample(line)).number > after:
            detector.step(s.elapsed_ms, s.ohms, s.status, s.temp_centi_c, s.rh_centi_pct)
            assert (detector.state, detector.level, detector.scores_q8()) == (s.state, s.level, s.scores)
            replayed.add((s.state, s.revision))
    assert {(TRACE, 0), (GAS, 2)} <= replayed
    assert [sample.number for sample in bench.samples] == list(range(1, len(bench.samples) + 1))


@pytest.mark.parametrize("board", ["starter", "bme688", "array16"])
def test_sampling_holds_its_period_while_it_learns_draws_writes_and_talks(new, board):
    bench = new(board=board)
    bench.until("air")
    first = len(bench.samples)
    bench.gas(STRONG)
    bench.fetch("snapshot")
    assert bench.push("parameters", bench.fetch("parameters")).kind == "ok"
    bench.must("zero --force")
    bench.log()
    bench.run(5)
    assert bench.status()["late"] == "0"
    assert {sample.elapsed_ms for sample in bench.samples} == {bench.config["period_ms"]}
    busy = bench.samples[first:]
    for index, channel in enumerate(channels(bench)):
        due = len(busy) * bench.config["period_ms"] // channel.period_ms
        assert sum(sample.status[index] == FRESH for sample in busy) >= due - 1, channel.name


def test_chunks_can_be_repeated_and_a_bad_document_changes_nothing(ready, learned, platform):
    bench = ready(platform)
    stored = bench.fetch("stored")
    bench.must("get stored")
    assert bench.must("read 0").text == bench.must("read 0").text
    assert bench.ask("read 240")[-1].fields["code"] == "transfer"
    bench.must("put parameters 6")
    assert [bench.must(f"write {at} YWJj").fields["next"] for at in (3, 0, 0)] == ["0", "3", "3"]
    assert bench.ask("commit")[-1].fields["code"] == "transfer"
    for name, data in [
        ("parameters", learned("sgp41")),
        ("parameters", b"\xff" * 9),
        ("parameters", b"[" * 3000),
        ("model", learned()),
    ]:
        assert bench.push(name, data).fields["code"] == "document"
    assert bench.fetch("stored") == stored
    assert bench.samples[-1].revision == 0

    crc = bench.push("parameters", learned()).fields["crc"]
    assert bench.must("commit").fields["crc"] == crc
    assert bench.run(1)[-1].revision == 1


def test_a_clock_that_is_set_late_dates_the_whole_boot(new, platform):
    bench = new(platform)
    bench.run(5)
    bench.call("power_cut")
    bench.run(100)
    bench.must("clock 1800000000")
    bench.call("power_cut")
    bench.run(5)
    starts = [entry.fields.get("time") for entry in bench.log() if entry.fields["what"] == "start"]
    assert starts[0] is starts[2] is None
    assert abs(int(starts[1]) - 1_799_999_900) <= 2
    assert [entry.fields["id"] for entry in bench.ask("log 2")[:-1]] == ["6", "7"]
    assert bench.must("log from 3").fields["count"] == "5"


def test_the_sensitivity_is_kept_and_parameters_can_be_forgotten(ready, platform):
    bench = ready(platform)
    bench.must("sensitivity high")
    bench.run(2)
    assert (bench.status()["sensitivity"], bench.status()["knows_air"]) == ("high", "1")
    bench.must("forget parameters")
    bench.run(2)
    assert (bench.status()["sensitivity"], bench.status()["knows_air"]) == ("high", "0")


def test_a_pushed_model_names_the_gas_even_after_a_power_cut(ready, platform):
    bench = ready(platform)
    assert bench.push("model", gas_model(bench)).kind == "ok"
    bench.call("power_cut")
    bench.run(1)
    bench.until("air")
    assert bench.fetch("model") == gas_model(bench)
    bench.gas(STRONG)
    named = [sample.gas for sample in bench.run(60) if sample.state in (TRACE, GAS)]
    assert list(dict.fromkeys(named)) == [b"identifying", b"coffee"]
    bench.gas(0)
    bench.until("air", key="state")
    assert bench.run(5)[-1].gas == b"coffee"
    bench.press()
    assert bench.run(2)[-1].gas == b""
    assert [entry.text for entry in bench.log() if entry.fields["what"] == "named"] == ["coffee"]


def test_a_trace_is_named_and_so_is_the_alarm_that_it_grows_into(ready):
    bench = ready()
    bench.push("model", gas_model(bench))
    bench.gas(FAINT)
    assert (bench.run(45)[-1].state, bench.samples[-1].gas) == (TRACE, b"coffee")
    bench.alarm()
    bench.run(1)
    assert [e.fields["what"] for e in bench.events()[-4:]] == ["trace", "named", "gas", "named"]


def test_a_model_that_fails_leaves_the_alarm_alone(ready):
    bench = ready()
    bench.push("model", gas_model(bench))
    bench.board.runtime.modules["elba_core.naming"].Namer.step = lambda *_: 1 // 0
    bench.alarm()
    assert bench.events("model")[-1].text.startswith("failed")
    assert len(bench.events("start")) == 1
