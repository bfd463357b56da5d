"""The failures that a user can cause and mend. Each message names the cause."""


class ElbaError(Exception):
    exit_status = 1


class InputError(ElbaError, ValueError):
    """A file, value or option that cannot be used."""

    exit_status = 2


class LinkError(ElbaError, ConnectionError):
    """No device, or the link to it was lost."""

    exit_status = 3
