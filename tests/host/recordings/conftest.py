import pytest

from elba.recordings.reader import read


@pytest.fixture
def load(tmp_path):
    """Reads the given text or bytes as a file."""

    def load(content, name="log.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read(path, **options)

    return load
