import binascii

import pytest
from hypothesis import given
from hypothesis import strategies as st

from elba_core import lines
from elba_core.channel import FRESH, FROZEN, MAX_CHANNELS, MAX_OHMS, OPEN, SILENT
from elba_core.states import LEARNING, NO_CLIMATE, NO_SCORE


def written(sample):
    writer = lines.SampleWriter()
    return bytes(writer.buffer[: writer.format(sample)])


@st.composite
def samples(draw):
    sample = lines.Sample(count := draw(st.integers(1, MAX_CHANNELS)))
    for index in range(count):
        sample.status[index] = draw(st.just(FRESH) | st.integers(FRESH, SILENT))
        sample.ohms[index] = draw(st.integers(1, MAX_OHMS)) if sample.status[index] == FRESH else 0
        sample.faults[index] = draw(st.just(0) | st.integers(OPEN, FROZEN))
    for name in "number", "elapsed_ms", "revision", "level", "peak", "bouts_per_min", "muted_s":
        setattr(sample, name, draw(st.integers(0, 1 << 29)))
    for name in "temp_centi_c", "rh_centi_pct":
        setattr(sample, name, draw(st.just(NO_CLIMATE) | st.integers(-4500, 13000)))
    sample.state, sample.shown, sample.votes = (draw(st.integers(0, top)) for top in (4, 4, 15))
    sample.scores = [draw(st.just(NO_SCORE) | st.integers(0, NO_SCORE)) for _ in range(4)]
    sample.latched, sample.air_differs = draw(st.booleans()), draw(st.booleans())
    sample.gas = lines.escape(draw(st.text(max_size=4)))
    return sample


@given(samples())
def test_a_sample_comes_back_exactly(sample):
    assert vars(lines.parse_sample(lines.parse(written(sample)))) == vars(sample)


def test_the_longest_sample_fits_the_buffer():
    """Viper does not check its writes, so this bound matters."""
    sample = lines.Sample(MAX_CHANNELS)
    sample.ohms = [MAX_OHMS] * MAX_CHANNELS
    sample.faults = bytearray([OPEN] * MAX_CHANNELS)
    sample.number = sample.elapsed_ms = sample.revision = 10**10
    sample.level = sample.peak = sample.muted_s = 100
    sample.bouts_per_min = sample.rh_centi_pct = 10_000
    sample.temp_centi_c = -32767
    sample.scores = [NO_SCORE - 1] * 4
    sample.state = sample.shown = LEARNING
    sample.latched = sample.air_differs = True
    sample.gas = lines.escape("%" * 16)
    assert len(written(sample)) <= lines.MAX_LINE


@given(st.text(), st.text())
def test_any_text_travels_as_printable_ascii(value, text):
    raw = lines.compose("kind", [("key", value), ("absent", None)], text)
    assert raw.removesuffix(b"\r\n").decode("ascii").isprintable()
    assert vars(lines.parse(raw)) == {"kind": "kind", "fields": {"key": value}, "text": text}


def test_the_trailer_is_the_standard_crc():
    assert lines.compose("ok") == b"ok *1:%04X\r\n" % binascii.crc_hqx(b"ok *1:", 0xFFFF)


def test_every_flipped_bit_and_every_cut_is_noticed():
    raw = written(lines.Sample(2)).rstrip()
    flipped = [
        raw[:at] + bytes([raw[at] ^ 1 << bit]) + raw[at + 1 :] for at in range(len(raw)) for bit in range(8)
    ]
    for damaged in flipped + [raw[:at] for at in range(len(raw))] + [raw[at:] for at in range(1, len(raw))]:
        with pytest.raises(lines.LineError):
            lines.parse(damaged)


def test_another_version_is_told_from_noise():
    with pytest.raises(lines.VersionError):
        lines.parse(b"ok *2:%04X" % binascii.crc_hqx(b"ok *2:", 0xFFFF))


@pytest.mark.parametrize("body", [b"sample", b"sample ohm=x", b"sample a", b"sample a=%zz", b"sample a=\xff"])
def test_a_whole_line_of_nonsense_is_a_line_error(body):
    with pytest.raises(lines.LineError):
        lines.parse_sample(lines.parse(lines.seal(body)))
