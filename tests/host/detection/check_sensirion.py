"""Needs the `bench` extra, which is built from source, so it runs only when it is named."""

from elba.detection.peers import sensirion_index
from tests.host.detection.test_peers import assert_finds_a_plain_leak


def test_sensirions_index_finds_a_plain_leak():
    assert_finds_a_plain_leak(sensirion_index)
