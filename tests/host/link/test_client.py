import csv
import json
import random
from datetime import UTC, datetime, timedelta

import pytest

import elba as api
from elba.link import client, console
from elba.link.messages import Offline, Sample
from elba.link.ports import Port
from elba.link.stream import follow
from elba_core import lines
from elba_core.codec import PARAMETERS, Document
from elba_core.crc import CRC_START, crc16
from tests.host.link.rig import elba, eventually, served
from tests.host.link.wires import Babble, Script, port_of, sample_line, splice

BANNER = (
    b"ets Jul 29 2019 12:21:46\r\n\r\nrst:0x1 (POWERON_RESET),boot:0x13\r\n\xff\x00\xfe\x1b[0;32mI (27) boot"
)
ESCAPES = "\x1b[2J\x1b]0;title\x07\x9b31m\r\u202e[red]"


def until(messages, condition):
    return next(message for message in messages if message and condition(message))


def noisy(seed, bytes_per_error):
    rng = random.Random(seed)
    return lambda data: bytes(
        b if rng.random() * bytes_per_error > 1 else rng.randrange(128, 256) for b in data
    )


def test_connect_yields_samples_and_does_not_reset_the_board():
    with served() as stage:
        with api.connect(stage.port) as device:
            first, second = (sample for sample, _ in zip(device, range(2), strict=False))
        with api.connect(stage.port) as device:
            later = next(iter(device))
            starts = [event for event in device.log() if event.what == "start"]
    assert list(first.ohms) == ["mq2", "mq5", "mq6"]
    assert second.time_s - first.time_s == 0.5
    assert later.step.number > second.step.number
    assert len(starts) == 1


def test_the_loop_raises_when_the_cable_is_pulled():
    with served() as stage, api.connect(stage.port) as device, pytest.raises(api.LinkError, match="lost"):
        for _ in device:
            stage.tell("unplug")


def test_the_loop_raises_when_samples_stop_and_a_stalled_console_is_spoken_to(monkeypatch):
    monkeypatch.setattr(client, "SILENCE_S", 0.6)
    wire = Script(sample_line(1))
    with port_of(wire) as port, api.connect(port) as device:
        samples = iter(device)
        assert next(samples).state == "air"
        with pytest.raises(api.LinkError, match="stopped sending"):
            next(samples)
        eventually(lambda: b"watch" in wire.heard)


def test_a_reset_with_its_banner_in_the_middle_of_the_handshake():
    with served() as stage:
        hits = []

        def reset_once(data):
            if b"channel re=" not in data or hits:
                return data
            hits.append(stage.board.reset())
            return data[: data.index(b"channel re=") + 9] + BANNER

        splice(stage, up=reset_once)
        with api.connect(stage.port) as device:
            assert len(next(iter(device)).ohms) == 3
    assert hits


def test_following_goes_through_an_unplug_and_a_reset_on_one_timeline():
    with served() as stage, api.connect(stage.port) as device:
        messages = follow(device)
        before = until(messages, lambda m: isinstance(m, Sample))
        stage.tell("unplug")
        until(messages, lambda m: isinstance(m, Offline))
        stage.tell("plug")
        replugged = until(messages, lambda m: isinstance(m, Sample))
        stage.tell("reset")
        restarted = until(messages, lambda m: isinstance(m, Sample) and m.step.run > replugged.step.run)
    assert before.time_s < replugged.time_s < restarted.time_s


def test_transfers_and_the_log_survive_noise_both_ways(monkeypatch):
    monkeypatch.setattr(console, "RESEND_S", 0.1)
    monkeypatch.setattr(console.Console.ask, "__defaults__", (300,))
    with served(speed=300) as stage, api.connect(stage.port) as device:
        until(device, lambda sample: sample.state == "air")
        stage.tell("speed 5")
        document, log = device.pull(), device.log()
        splice(stage, down=noisy(1, 1500), up=noisy(2, 1500))
        device.push(document)
        assert [event.id for event in device.log()][: len(log)] == [event.id for event in log]
        assert device.console.damaged > 0


def test_a_reset_during_a_push_starts_it_again():
    with served(speed=300) as stage, api.connect(stage.port) as device:
        until(device, lambda sample: sample.state == "air")
        document, hits = device.pull(), []

        def reset_once(data):
            if b"write 240" in data and not hits:
                hits.append(stage.board.reset())
            return data

        splice(stage, down=reset_once)
        device.push(document)
        assert hits
        assert "parameters: pushed" in map(str, device.log())


def test_a_push_that_does_not_read_back_fails():
    with (
        port_of(Script()) as port,
        api.connect(port) as device,
        pytest.raises(api.LinkError, match="differs"),
    ):
        device.push(Document(PARAMETERS, device.identity.channels, {}))


@pytest.mark.parametrize("left_with", [b"\x03", b"\x03\r\x01"], ids=["friendly", "raw"])
def test_a_board_that_another_tool_left_stopped_is_started(monkeypatch, left_with):
    monkeypatch.setattr(console, "RESEND_S", 0.4)
    monkeypatch.setattr(client, "_GREETINGS", 100)
    with served() as stage:
        with api.connect(stage.port):
            pass
        with Port(stage.port) as port:
            port.write(left_with[:1])
            eventually(lambda: stage.board._in_shell)
            port.write(left_with[1:])
        assert elba("monitor", "--port", stage.port, "--seconds", 1).status == 0


def other_version():
    body = b"sample n=1 *3:"
    return body + f"{crc16(body, 0, len(body), CRC_START):04X}\r\n".encode()


@pytest.mark.parametrize(
    ("said", "cause"),
    [
        (b"", "it sends nothing"),
        (b"$GPGGA,123519,4807.038,N\r\n" + b"\xaa" * 5000, "not Elba's"),
        (b"\r\nNameError\r\n>>> ", "MicroPython, but not Elba"),
        (b"OSError: 2\r\n" + lines.compose("halt", [("reason", "incomplete")]), "It reports OSError: 2"),
        (other_version(), "a later version"),
    ],
    ids=range(5),
)
def test_whatever_else_is_on_the_port_gets_one_clear_message(monkeypatch, said, cause):
    monkeypatch.setattr(console, "RESEND_S", 0.05)
    monkeypatch.setattr(client, "_GREETINGS", 20)
    with port_of(Babble(said)) as port:
        result = elba("monitor", "--port", port)
    assert (result.status, result.out, result.err.count("\n")) == (3, "", 1)
    assert cause in result.err and "elba flash" in result.err


def test_well_sealed_nonsense_is_skipped():
    nonsense = [
        sample_line(2, ohm="1,2,3"),
        sample_line(3, state="fine"),
        sample_line(4, scores="1,2,3,4,5"),
        sample_line(5, ohm="much"),
        lines.compose("event", [("id", 1), ("what", "gas"), ("boot", 1), ("up", 1), ("time", 10**20)]),
        lines.compose("applied"),
        lines.compose("halt"),
        lines.compose("novelty", [("x", 1)]),
    ]
    with port_of(Script(sample_line(1) + b"".join(nonsense) + sample_line(6, "gas"))) as port:
        result = elba("monitor", "--json", "--port", port, "--seconds", 1)
    said = [json.loads(line) for line in result.out.splitlines()]
    assert [(each["state"], each["time_s"]) for each in said] == [("air", 0), ("gas", 2.5)]


@pytest.mark.parametrize(
    "command", ["monitor --seconds 0.5", "monitor --json --seconds 0.5", "log", "doctor"]
)
def test_text_from_the_device_cannot_steer_the_terminal(command):
    event = dict(id=1, what=ESCAPES, boot=1, up=2)
    then = lines.compose("event", list(event.items()), ESCAPES) + lines.compose("notice", (), ESCAPES)
    then += sample_line(1, "gas", gas=ESCAPES) + lines.compose("halt", [("reason", ESCAPES)]) + sample_line(2)
    answers = {
        "log": [("entry", event, ESCAPES)],
        "sensors": [("check", dict(part=ESCAPES, ok=0), ESCAPES)],
        "status": [("status", dict(state=ESCAPES), "")],
    }
    with port_of(Script(then, ESCAPES, answers)) as port:
        result = elba(*command.split(), "--port", port)
    assert "title" in result.out
    assert (result.out + result.err).replace("\n", "").isprintable()


def test_the_log_has_real_dates_and_exports_as_text(tmp_path):
    with served(speed=1) as stage:
        assert "start: power" in elba("log", "--port", stage.port).out
        elba("log", "--port", stage.port, "--out", tmp_path / "log.csv")
    first = next(csv.DictReader((tmp_path / "log.csv").read_text().splitlines()))
    assert abs(datetime.fromisoformat(first["time"]) - datetime.now(UTC)) < timedelta(minutes=2)

    undated = [("entry", dict(id=n, what="named", boot=3, up=3723), "=1+1") for n in (7, 8)]
    with port_of(Script(answers={"log": undated})) as port:
        assert "start 3 + 1:02:03" in elba("log", "--port", port).out
        assert json.loads(elba("log", "--port", port, "--json", "--last", 1).out)["id"] == 8
        assert elba("log", "--port", port, "--out", tmp_path / "log.csv").status == 2
        elba("log", "--port", port, "--out", tmp_path / "log.csv", "--force")
    assert ",=1+1" not in (tmp_path / "log.csv").read_text()


def test_the_doctor_names_each_broken_part_and_its_wires():
    with served() as stage:
        assert elba("doctor", "--port", stage.port).out.endswith("All is well.\n")
        stage.tell("break mq5")
        stage.tell("break sht4x")
        with api.connect(stage.port) as device:
            until(device, lambda sample: sample.faults and sample.temp_c is None)
        result = elba("doctor", "--port", stage.port, "--board", "mq7")
        text = " ".join(elba("doctor", "--port", stage.port).out.split())
    assert result.status == 1 and "other sensors" in result.out
    assert "FAIL mq5 unplugged Check the module's power" in text
    assert "FAIL climate no answer at 0x44" in text and "(SDA) on GPIO21" in text
    assert "ok mq2" in text
