"""Ties each tuned number to a test that fails without it, which test_rules.py then shows."""

from elba_core.fixed import ONE

HOUR = 3600
NEVER_S = 10**7
NEVER_MS = 10**9
NEEDS = []  # (test, name in tuning.py, the value that switches its rule off)


def ln(size):
    return round(size * ONE)


def needs(**switched_off):
    """The test fails with any one of these in place of the tuned number."""

    def note(test):
        NEEDS.extend((test, name, value) for name, value in switched_off.items())
        return test

    return note
