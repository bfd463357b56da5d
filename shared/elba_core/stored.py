"""A detector as documents: the parameters that it has learned, or a snapshot of its whole state."""

from elba_core.climate import MAX_SLOPE_Q8
from elba_core.codec import PARAMETERS, SNAPSHOT, Document, DocumentError
from elba_core.compat import TYPE_CHECKING, const, words
from elba_core.mahalanobis import AGREEMENT_ZERO, ZERO
from elba_core.neighbours import CAPACITY, MIN_SPACING
from elba_core.noise import MAX_SCATTER_Q16, MAX_STEP_Q12
from elba_core.settling import ANOTHER_DAY_Q12

if TYPE_CHECKING:
    from collections.abc import Iterator, MutableSequence, Sequence
    from typing import Any

    from elba_core.detector import Detector

_MAX_LN_Q12 = const(1 << 17)


def parameters(detector: "Detector") -> Document:
    count = len(detector.channels)
    mahalanobis, neighbours = detector.ensemble.mahalanobis, detector.ensemble.neighbours
    air_q12 = words(count)
    for i in range(count):
        level = detector.settling.expected_q12[i] or detector.leak.home_q12[i]
        air_q12[i] = max(level - detector.climate.offset_q12(i), 0)
    tables = {
        "air_q12": air_q12,
        "scatter_q16": _copy(detector.noise.scatter_q16),
        "step_q12": _copy(detector.noise.step_q12),
        "climate_q8": _copy(detector.climate.slopes_q8),
        "precision_q8": _copy(mahalanobis.precision_q8, -ZERO),
        "agreement_q16": _copy(mahalanobis.agreement_q16, -AGREEMENT_ZERO),
        "fitted": [mahalanobis.fitted],
        "points": _copy(neighbours.store[: neighbours.stored * count], -128),
        "spacing": _copy(neighbours.spacing[: neighbours.stored]),
        "platt_q8": [neighbours.gas_q8, neighbours.air_q8],
    }
    return Document(PARAMETERS, detector.channels, dict(tables))


def load_parameters(detector: "Detector", document: Document, with_air: bool) -> None:
    """Raises DocumentError, and changes nothing, unless every table is fit for this detector."""
    _require(detector, document, PARAMETERS)
    count = len(detector.channels)
    stored = min(len(document.tables.get("spacing", ())), CAPACITY)
    air_q12 = _checked(document, "air_q12", count, 0, _MAX_LN_Q12)
    scatter_q16 = _checked(document, "scatter_q16", count, 0, MAX_SCATTER_Q16)
    step_q12 = _checked(document, "step_q12", count, 0, MAX_STEP_Q12)
    slopes_q8 = _checked(document, "climate_q8", 2 * count, 0, MAX_SLOPE_Q8)
    precision_q8 = _checked(document, "precision_q8", count * count, 1 - ZERO, ZERO - 1)
    agreement_q16 = _checked(document, "agreement_q16", count * count, -AGREEMENT_ZERO, AGREEMENT_ZERO)
    fitted = _checked(document, "fitted", 1, 0, 1)
    points = _checked(document, "points", stored * count, -128, 127)
    spacing = _checked(document, "spacing", stored, MIN_SPACING, 255)
    platt_q8 = _checked(document, "platt_q8", 2, -(1 << 15), 1 << 15)

    for i in range(count):
        detector.noise.assume(i, scatter_q16[i], step_q12[i])
        if with_air and air_q12[i]:
            detector.settling.expect(i, air_q12[i] + detector.climate.offset_q12(i), ANOTHER_DAY_Q12)
    _fill(detector.climate.slopes_q8, slopes_q8)
    mahalanobis, neighbours = detector.ensemble.mahalanobis, detector.ensemble.neighbours
    _fill(mahalanobis.precision_q8, precision_q8, ZERO)
    _fill(mahalanobis.agreement_q16, agreement_q16, AGREEMENT_ZERO)
    mahalanobis.fitted = fitted[0]
    _fill(neighbours.store, points, 128)
    _fill(neighbours.spacing, spacing)
    neighbours.stored, neighbours.oldest, neighbours.stalest = stored, stored % CAPACITY, 0
    neighbours.gas_q8, neighbours.air_q8 = platt_q8


def snapshot(detector: "Detector") -> Document:
    tables: dict[str, Sequence[int]] = {}
    for key, part, name in _state(detector):
        value = getattr(part, name)
        tables[key] = [int(value)] if isinstance(value, (bool, int)) else _copy(value)
    return Document(SNAPSHOT, detector.channels, tables)


def restore(detector: "Detector", document: Document) -> None:
    _require(detector, document, SNAPSHOT)
    for key, part, name in _state(detector):
        value = getattr(part, name)
        if isinstance(value, (bool, int)):
            setattr(part, name, document.table(key, 1)[0])
        else:
            _fill(value, document.table(key, len(value)))


def _state(detector: "Detector") -> "Iterator[tuple[str, object, str]]":
    """Each thing that a step can change: its table's name, its owner and its attribute."""
    ensemble = detector.ensemble
    parts: tuple[Any, ...] = (
        detector,
        detector.health,
        detector.intake,
        detector.climate,
        detector.baseline,
        detector.noise,
        detector.settling,
        detector.leak,
        detector.evidence,
        detector.recovery,
        ensemble,
        ensemble.mahalanobis,
        ensemble.bouts,
        ensemble.neighbours,
    )
    for part in parts:
        for name in part.STATE:
            yield type(part).__name__.lower() + "." + name, part, name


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
