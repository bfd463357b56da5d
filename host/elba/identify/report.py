"""What training measured, for printing and drawing."""

from dataclasses import dataclass

from elba.identify.samples import Ints


@dataclass(frozen=True, eq=False)
class Report:
    """Accuracies are held-out, and are the mean over the gases."""

    held_out: str  # what each fold left out
    accuracy: float
    confusion: Ints  # a row for each true gas, a column for each answer
    methods: dict[str, float]  # each one that was tried
    sources: dict[str, float]  # with images: "sensors", "images" and "fused"
    dropped_sensors: list[str]  # that the selection found no need for
    notes: list[str]
