"""The chip's ROM bootloader, through esptool."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import esptool

from elba.errors import LinkError
from elba.link.image import Image

_BAUD = 460_800


class Bootloader:
    def __init__(self, loader: esptool.ESPLoader) -> None:
        self.loader = loader
        self.chip_name: str = loader.CHIP_NAME

    def install(self, image: Image) -> None:
        """Erases the whole flash and writes `image`. esptool compares the flash's MD5 with the image's."""
        self.loader = esptool.run_stub(self.loader)
        if self.loader.IS_STUB:
            self.loader.change_baud(_BAUD)
        esptool.attach_flash(self.loader)
        # In one call, so that esptool's refusals (chip revision, secure boot) come before the erase.
        esptool.write_flash(self.loader, [(image.offset, image.data)], erase_all=True)


@contextmanager
def enter_bootloader(port: str) -> Iterator[Bootloader]:
    """Resets the chip into its bootloader, and out of it afterwards, whatever happens."""
    try:
        loader = esptool.detect_chip(port, connect_attempts=3)
    except (esptool.FatalError, OSError) as error:
        raise LinkError(
            f"no ESP32 bootloader answers on {port}. Hold the BOOT button, tap RESET, let go, "
            f"and try again. esptool says: {_first_line(error)}"
        ) from None
    with loader:
        bootloader = Bootloader(loader)
        try:
            yield bootloader
        except (esptool.FatalError, OSError, StopIteration) as error:  # the last: esptool's reader has died
            raise LinkError(
                f"MicroPython was not installed; run the command again. esptool says: {_first_line(error)}"
            ) from None
        finally:
            with suppress(esptool.FatalError, OSError, StopIteration):
                esptool.reset_chip(bootloader.loader)


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or "the chip stopped responding"
