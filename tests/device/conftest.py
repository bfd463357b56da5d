import pytest

from tests.device.bench import PARAMETERS, PLATFORMS, Bench


@pytest.fixture(params=PLATFORMS)
def platform(request):
    return request.param


@pytest.fixture
def new(tmp_path_factory):
    """Makes boards that have never been switched on."""
    benches = []

    def make(*arguments, **options):
        benches.append(Bench(tmp_path_factory.mktemp("flash"), *arguments, **options))
        return benches[-1]

    yield make
    for bench in benches:
        bench.close()


@pytest.fixture(scope="session")
def learned(tmp_path_factory):
    """The parameter file that a board saves by itself, after its first minutes in clean air."""
    files = {}

    def learn(board="starter"):
        if board not in files:
            flash = tmp_path_factory.mktemp("learning")
            bench = Bench(flash, board=board)
            bench.until("air")
            bench.run(10)
            bench.close()
            files[board] = (flash / PARAMETERS).read_bytes()
        return files[board]

    return learn


@pytest.fixture
def used(new, learned):
    """Makes boards that remember their air, and are switched off."""

    def make(platform="cpython", board="starter", files=None, **changes):
        return new(platform, board, {PARAMETERS: learned(board)} | (files or {}), **changes)

    return make


@pytest.fixture
def ready(used):
    """Makes boards that are warm, and show clean air."""

    def make(*arguments, **options):
        bench = used(*arguments, **options)
        bench.until("air")
        return bench

    return make
