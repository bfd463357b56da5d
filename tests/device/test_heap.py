"""What the whole firmware asks of real MicroPython's heap."""

import subprocess

import pytest

from elba.link import bundle
from tests.device.bench import write_files
from tests.device.scales import heap_limit, live, weigh
from tools import toolchain
from tools.kernels import mpy, source

MACHINE_CODE_LIMIT = 24_000


@pytest.mark.parametrize("platform", ["viper", "32-bit"])
def test_the_starter_board_samples_detects_alarms_and_prints_without_allocating(tmp_path, platform):
    result = live(tmp_path, platform, "starter", "locked")
    assert {"warmup", "learning", "air", "trace", "gas"} <= set(result["seen"])
    assert result["saved"]


@pytest.mark.parametrize("board", ["starter", "mics6814", "array16"])
def test_the_starter_and_the_largest_boards_keep_to_their_heap(tmp_path, learned, board):
    code, _, busiest = weigh(tmp_path, board, learned(board))
    assert code + busiest <= heap_limit(board)


@pytest.mark.parametrize("architecture", mpy.ARCHITECTURES)
def test_the_machine_code_leaves_executable_ram_to_spare(architecture):
    size = sum(len(mpy.machine_code(kernel, architecture)) for kernel in source.all_kernels())
    assert 0 < size <= MACHINE_CODE_LIMIT


def test_commands_and_noise_leave_nothing_on_the_heap(ready):
    bench = ready("micropython")

    def heap_after(word):
        for number in range(40):
            assert bench.ask(f"{word}{number}{'x' * 150}")[-1].fields["code"] == "unknown"
        bench.status()
        bench.run(30)
        return bench.call("heap")

    first = heap_after("noise")
    assert heap_after("babble") <= first + 2048  # the words, if they were kept, would take 6 kB


def test_an_abandoned_transfer_is_dropped(new):
    bench = new()
    bench.must("put model 30000")
    bench.run(610)
    assert bench.ask("write 0 YWJj")[-1].fields["code"] == "transfer"


def test_a_traceback_names_the_true_file_and_line(tmp_path):
    write_files(tmp_path, bundle.compile_modules({"driver.py": b"# A typo.\n\nundefined\n"}, "x64"))
    done = subprocess.run([toolchain.micropython(), "-c", "import driver"], cwd=tmp_path, capture_output=True)
    assert b'File "driver.py", line 3' in done.stdout + done.stderr
