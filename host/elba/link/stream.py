"""A device's samples as they come."""

import math
import time
from collections.abc import Iterator

from elba.errors import LinkError
from elba.link.client import Device, open_device
from elba.link.messages import Message, Offline, Sample

_RETRY_S = 0.5


def connect(port: str | None = None) -> Device:
    """The device on `port`, or the only one that is plugged in. Opening it does not reset it.

        with elba.connect() as device:
            for sample in device:
                print(sample.state, sample.level)

    The loop raises LinkError when samples stop, so the last one is never mistaken for the present.
    """
    return open_device(port)


def follow(device: Device, patience_s: float = math.inf) -> Iterator[Message | None]:
    """Every message, through resets and unplugs, with an Offline for each new cause of silence.

    None gives the caller a turn while nothing comes. Raises LinkError after `patience_s` offline.
    """
    reason, since, attached = "", 0.0, True
    while True:
        message: Message | None = None
        try:
            if attached:
                message = device.receive()
            else:
                time.sleep(_RETRY_S)
                device.reconnect()
                attached = True
        except LinkError as error:
            message, attached = Offline(str(error)), False
        if isinstance(message, Sample):
            reason = ""
        elif isinstance(message, Offline):
            since = since if reason else time.monotonic()
            if time.monotonic() - since > patience_s:
                raise LinkError(message.reason)
            if message.reason == reason:
                message = None
            else:
                reason = message.reason
        yield message
