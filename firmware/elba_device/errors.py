"""The ways in which the firmware says no."""


class Halt(Exception):
    """Ends the loop on purpose. The arguments are the `halt` line's reason and text."""


class Refused(Exception):
    """Not possible in this state. The argument says why."""


class Failure(Exception):
    """A command cannot be done as it was given. The arguments are the `error` line's code and text."""
