"""A detector as documents: the parameters that it has learned, or a snapshot of its whole state."""

from elba_core import climate, noise
from elba_core.codec import PARAMETERS, SNAPSHOT, Document, DocumentError
from elba_core.compat import TYPE_CHECKING, const, words
from elba_core.mahalanobis import MOST_Q8
from elba_core.neighbours import CAPACITY, MIN_SPACING
from elba_core.signals import EXPECTED_Q12, HOME_Q12, SCATTER_Q16, STEP_Q12, ZERO, column

if TYPE_CHECKING:
    from collections.abc import Iterator, MutableSequence, Sequence

    from elba_core.detector import Detector

_MAX_LN_Q12 = const(21 << 12)


def parameters(detector: "Detector") -> Document:
    count, signals, ensemble = len(detector.channels), detector.signals, detector.ensemble
    neighbours = ensemble.neighbours
    levels = [
        (signals[EXPECTED_Q12 + i] or signals[HOME_Q12 + i]) - climate.added_q12(detector.climate, i)
        for i in range(count)
    ]
    rows = range(climate.ROWS, len(detector.climate), climate.ROW)
    tables: dict[str, Sequence[int]] = {
        "air_q12": [min(max(level, 0), _MAX_LN_Q12) for level in levels],
        "scatter_q16": column(signals, SCATTER_Q16),
        "step_q12": column(signals, STEP_Q12),
        "per_rh_q8": [detector.climate[at + climate.PER_RH_Q8] for at in rows],
        "per_temp_q8": [detector.climate[at + climate.PER_TEMP_Q8] for at in rows],
        "precision_q8": _copy(ensemble.precision_q8, -ZERO),
        "agreement_q16": _copy(ensemble.agreement_q16, -ZERO),
        "fitted": [ensemble.fitted],
        "points": _copy(neighbours.store[: neighbours.stored * count], -128),
        "spacing": _copy(neighbours.spacing[: neighbours.stored]),
        "platt_q8": [neighbours.gas_q8, neighbours.air_q8],
    }
    return Document(PARAMETERS, detector.channels, tables)


def load_parameters(detector: "Detector", document: Document, with_air: bool) -> None:
    """Raises DocumentError, and changes nothing, unless every table is fit for this detector."""
    _require(detector, document, PARAMETERS)
    count = len(detector.channels)
    stored = min(len(document.tables.get("spacing", ())), CAPACITY)
    air_q12 = _checked(document, "air_q12", count, 0, _MAX_LN_Q12)
    scatter_q16 = _checked(document, "scatter_q16", count, 0, noise.MAX_SCATTER_Q16)
    step_q12 = _checked(document, "step_q12", count, 0, noise.MAX_STEP_Q12)
    per_rh_q8 = _checked(document, "per_rh_q8", count, 0, climate.MAX_SLOPE_Q8)
    per_temp_q8 = _checked(document, "per_temp_q8", count, 0, climate.MAX_SLOPE_Q8)
    precision_q8 = _checked(document, "precision_q8", count * count, -MOST_Q8, MOST_Q8)
    agreement_q16 = _checked(document, "agreement_q16", count * count, -(1 << 16), 1 << 16)
    fitted = _checked(document, "fitted", 1, 0, 1)
    points = _checked(document, "points", stored * count, -128, 127)
    spacing = _checked(document, "spacing", stored, MIN_SPACING, 255)
    platt_q8 = _checked(document, "platt_q8", 2, -(1 << 15), 1 << 15)
    if platt_q8[0] >= platt_q8[1]:
        raise DocumentError("table 'platt_q8' should put gas nearer than air")

    for i in range(count):
        noise.assume(detector.noise, detector.signals, i, scatter_q16[i], step_q12[i], noise.TRAINED)
        at = climate.ROWS + i * climate.ROW
        detector.climate[at + climate.PER_RH_Q8] = per_rh_q8[i]
        detector.climate[at + climate.PER_TEMP_Q8] = per_temp_q8[i]
        if with_air and air_q12[i]:
            detector.signals[EXPECTED_Q12 + i] = air_q12[i] + climate.added_q12(detector.climate, i)
    ensemble, neighbours = detector.ensemble, detector.ensemble.neighbours
    _fill(ensemble.precision_q8, precision_q8, ZERO)
    _fill(ensemble.agreement_q16, agreement_q16, ZERO)
    ensemble.fitted = fitted[0]
    _fill(neighbours.store, points, 128)
    _fill(neighbours.spacing, spacing)
    neighbours.stored, neighbours.oldest, neighbours.stale = stored, stored % CAPACITY, 0
    neighbours.gas_q8, neighbours.air_q8 = platt_q8


def snapshot(detector: "Detector") -> Document:
    tables: dict[str, Sequence[int]] = {}
    for name, part in _state(detector):
        value = getattr(part, name)
        tables[name] = [value] if isinstance(value, int) else _copy(value)
    return Document(SNAPSHOT, detector.channels, tables)


def restore(detector: "Detector", document: Document) -> None:
    _require(detector, document, SNAPSHOT)
    for name, part in _state(detector):
        value = getattr(part, name)
        if isinstance(value, int):
            setattr(part, name, document.table(name, 1)[0])
        else:
            _fill(value, document.table(name, len(value)))


def _state(detector: "Detector") -> "Iterator[tuple[str, object]]":
    """Each thing that a step can change: its name and its owner."""
    for part in (detector, detector.ensemble, detector.ensemble.neighbours):
        for name in part.STATE.split():
            yield name, part


def _require(detector: "Detector", document: Document, kind: str) -> None:
    if document.kind != kind:
        raise DocumentError(f"not an {kind} file, but {document.kind!r}")
    document.require_channels(detector.channels)


def _checked(document: Document, name: str, length: int, low: int, high: int) -> "Sequence[int]":
    table = document.table(name, length)
    if length and not low <= min(table) <= max(table) <= high:
        raise DocumentError(f"table '{name}' should lie between {low} and {high}")
    return table


def _copy(source: "Sequence[int]", offset: int = 0) -> "Sequence[int]":
    copy = words(len(source))
    _fill(copy, source, offset)
    return copy


def _fill(target: "MutableSequence[int]", source: "Sequence[int]", offset: int = 0) -> None:
    for i in range(len(source)):
        target[i] = source[i] + offset
