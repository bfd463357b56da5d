"""The linker, on small programs. tests/device runs the linked firmware itself on MicroPython."""

import ast
import sys
from textwrap import dedent
from types import ModuleType

import pytest

from elba import boards
from elba.errors import ElbaError
from elba.link import bundle
from elba.link.linker import link
from elba.link.linker.spell import spell
from tools.kernels import mpy


@pytest.fixture
def load(monkeypatch):
    """Links modules, and gives their sources and a way to import them."""

    def make(overlays=(), extras=(), **sources):
        linked = link({n: dedent(s).encode() for n, s in sources.items()}, "main", "run", overlays, extras)

        def run(name):
            module = ModuleType(name)
            monkeypatch.setitem(sys.modules, name, module)
            exec(linked[name], vars(module))
            return module

        return linked, run

    return make


def test_names_that_clash_or_are_hidden_keep_their_meanings(load):
    linked, run = load(
        main="""
            from left import LIMIT, size
            from pack import right

            def run(step=1):
                check = [size(LIMIT) for LIMIT in (1, 2)]
                return check, right.size(LIMIT), right.check(by=step), (lambda size: size)(7), f"{LIMIT!r:>4}"
            """,
        left="""
            LIMIT = const(-2 * 8)
            def size(value): return value - LIMIT
            def unused(): return "never called"
            """,
        **{"pack.right": "def size(value): return value ** 2\ndef check(by): return size(by + 1)"},
    )
    assert run("main").run() == ([17, 18], 256, 4, 7, " -16")
    assert list(linked) == ["main"]
    assert "never called" not in linked["main"]


def test_private_attributes_stay_apart_within_a_family_and_for_getattr(load):
    linked, run = load(
        main="""
            class Base:
                def __init__(self): self._first, self._named = 1, 3
            class Derived(Base):
                def __init__(self):
                    super().__init__()
                    self._second = 2
                def _do_list(self): return self._first, self._second, getattr(self, "_named")
            def run(): return getattr(Derived(), "_do_" + "list")()
            """
    )
    assert run("main").run() == (1, 2, 3)
    assert "_first" not in linked["main"]


PARTS = """
    class Part:
        def __init__(self): self._count = 40
        def step(self): return self._count
        def rare(self): return helper(self._count)
    class Special(Part):
        def __init__(self):
            super().__init__()
            self._count += 1
    def helper(value): return value + 1
    """
RUN = """
    def run():
        from pack import side
        return side.build().step()
    """
SIDE = "from parts import Special\ndef build():\n part = Special()\n part.rare()\n return part"


def test_an_overlay_carries_the_methods_that_it_alone_calls(load):
    linked, run = load(["pack.side"], main=RUN, parts=PARTS, **{"pack.side": SIDE})
    assert not any(name in linked["main"] for name in ("helper", "rare", "__init__"))
    run("main")
    side = run("pack.side")
    part = side.build()
    assert part.rare() == 42
    assert {(owner.__name__, name) for owner, name in side.LENT} == {
        ("Part", "__init__"),
        ("Part", "rare"),
        ("Special", "__init__"),
    }
    assert part.step() == 41


def test_what_an_extra_needs_is_never_taken_back(load):
    linked, run = load([], ["pack.side"], main=RUN, parts=PARTS, **{"pack.side": SIDE})
    run("main")
    assert run("pack.side").LENT == []
    assert "def build" not in linked["main"]


def test_a_module_that_does_more_than_define_is_refused(load):
    with pytest.raises(ElbaError, match="main, line 2"):
        load(main="def run(): pass\nprint('hello')")


def test_spelling_a_tree_changes_nothing_that_micropython_compiles():
    sources = {name: path.read_bytes() for name, path in bundle.firmware_files().items()}
    spelled = {name: spell(ast.parse(source)).encode() for name, source in sources.items()}
    before, after = (bundle.compile_modules(files, "xtensawin") for files in (sources, spelled))
    assert [name for name in before if before[name] != after[name]] == []


def test_no_overlay_holds_machine_code_which_the_chip_would_never_free():
    files = bundle.compile_modules(bundle.linked(boards.load("array16")), "xtensawin")
    assert [name for name, data in files.items() if mpy.viper_code(data)] == ["elba_device/app.mpy"]
