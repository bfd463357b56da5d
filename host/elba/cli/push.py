from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from elba.cli.port import PortOption

if TYPE_CHECKING:
    from elba_core.codec import Document


def push(
    file: Annotated[
        Path, typer.Argument(help="Parameters from `elba fit`, or a gas model from `elba train`.")
    ],
    port: PortOption = None,
) -> None:
    """Send parameters or a gas model to the device, which goes on detecting."""
    from elba.link.client import open_device
    from elba.text import printable
    from elba_core.codec import PARAMETERS

    document = read_document(file)
    with open_device(port) as device:
        device.push(document)
    what = "the parameters" if document.kind == PARAMETERS else f"the model of {', '.join(document.labels)}"
    print(printable(f"Pushed {what}. The device has stored and read back every byte, and uses it now."))


def read_document(path: Path) -> "Document":
    from elba.detection.parameters import read_parameters
    from elba.identify.files import is_model

    if not is_model(path):
        return read_parameters(path)
    from elba.identify.device import read_device_model

    return read_device_model(path)
