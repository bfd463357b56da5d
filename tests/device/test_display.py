"""What reaches the display's own memory, read back through the font."""

from elba_device.panel.font import WIDTH, draw
from tests.device.bench import FAINT
from tests.device.test_console import gas_model


def shows(bench, page, text, x=0, scale=1, inverted=False):
    expected = bytearray(8 * WIDTH)
    draw(expected, page, x, text, scale)
    assert any(expected)
    ram = bench.get("rig.display.ram")
    cells = [(page + row) * WIDTH + x + dx for row in range(scale) for dx in range(6 * scale * len(text))]
    return bench.get("rig.display.on") and all(ram[at] ^ 0xFF * inverted == expected[at] for at in cells)


def test_the_display_follows_an_alarm(used):
    bench = used(board="mics6814")
    bench.run(4)
    assert shows(bench, 0, "self-test passed")
    assert shows(bench, 1, "warm-up", 2, 2)
    assert shows(bench, 3, "not ready")
    assert shows(bench, 5, "ready in 1:")
    bench.until("air")
    bench.push("model", gas_model(bench))
    assert shows(bench, 1, "air", 2, 2)

    bench.gas(FAINT)
    bench.run(4)
    assert shows(bench, 1, "trace", 2, 2)
    assert shows(bench, 1, "^", 116, 2)
    assert shows(bench, 3, "identifying")
    bench.alarm()
    bench.run(1)
    assert shows(bench, 1, "gas", 2, 2, inverted=True)
    bench.run(40)
    bench.press()
    bench.run(1)
    assert shows(bench, 0, "muted 5")
    assert shows(bench, 3, "coffee")
    level = bench.samples[-1].level
    bar = bench.get("rig.display.ram")[4 * WIDTH : 5 * WIDTH]
    assert abs(bar.count(0x7E) - level * WIDTH / 100) <= 4

    bench.gas(0)
    bench.until("air", key="state")
    bench.run(1)
    assert shows(bench, 0, "press to end")
    assert shows(bench, 5, f"peak {bench.samples[-1].peak}")
    bench.press()
    bench.call("rig.fail", "nh3", "unplugged")
    bench.run(6)
    assert shows(bench, 3, "nh3 unplugged")


def test_a_first_start_asks_for_clean_air_and_says_when_it_has_none(new):
    bench = new(board="mics6814")
    bench.set("world.pattern", [1, 0, 0])
    bench.gas(4.5)
    bench.run(4)
    assert shows(bench, 3, "keep in clean air")
    assert shows(bench, 5, "ready in 4:")
    bench.until("gas")
    bench.run(1)
    assert shows(bench, 3, "too low for clean air")


def test_a_flooded_console_does_not_freeze_the_picture(ready):
    bench = ready(board="mics6814")
    bench.type(b"help\n" * 12_000)
    bench.alarm()
    bench.run(1)
    assert shows(bench, 1, "gas", 2, 2, inverted=True)


def test_text_that_is_too_long_or_foreign_stays_on_its_line():
    frame = bytearray(8 * WIDTH)
    draw(frame, 6, 0, "\xdf\xe9" * 40, 2)
    draw(frame, 0, 0, "\xdf\xe9" * 40)
    assert not any(frame[WIDTH : 6 * WIDTH])
