"""What a detector has learned, as a document for a later start. docs/detector.md has the format."""

from elba_core import tuning
from elba_core.channel import RISES
from elba_core.codec import PARAMETERS, Document, DocumentError, latest_version
from elba_core.compat import const
from elba_core.fixed import BIAS, ONE, clamp, copy
from elba_core.intake import level_of
from elba_core.mahalanobis import MOST_Q8
from elba_core.neighbours import CAPACITY, MIN_SPACING
from elba_core.references import OLDEST_S
from elba_core.states import GAS

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Sequence

    from elba_core.detector import Detector

_MAX_LN_Q12 = const(23 << 12)
_MAX_SWING_Q12 = const(2 << 12)
_MAX_CLIMATE_Q12 = const(4 << 12)


def learned(detector: "Detector", is_cut_short: bool = False) -> "Document | None":
    """None until it knows the air, unless learning is cut short. Gas that comes meanwhile does that too."""
    is_cut_short = is_cut_short or (detector.state == GAS and not detector.air_differs())
    tracks, ensemble = detector.tracks, detector.ensemble
    if not (detector.knows_air() or is_cut_short):
        return None
    levels = [track.air.usual or (track.air.recent if is_cut_short else 0) for track in tracks]
    neighbours = ensemble.neighbours
    tables: dict[str, Sequence[int]] = {
        "air_q12": [
            clamp(detector.intake.ln_q12_of(i, levels[i], 0), 0, _MAX_LN_Q12) for i in range(len(tracks))
        ],
        "age_s": [clamp(track.air.usual_age_s, tuning.LEARNING_S, OLDEST_S) for track in tracks],
        "swing_q12": [track.air.swing >> 12 for track in tracks],
        "deviation_q16": [track.noise.deviation >> 8 for track in tracks],
        "step_q12": [track.noise.step >> 12 for track in tracks],
        "climate_q12": [detector.climate.usual >> 12],
        "precision_q8": copy(ensemble.mahalanobis.precision_q8, -BIAS),
        "agreement_q16": copy(ensemble.mahalanobis.agreement_q16, -BIAS),
        "points": copy(neighbours.store[: neighbours.stored * len(tracks)], -128),
        "spacing": copy(neighbours.spacing[: neighbours.stored]),
        "platt_q8": [neighbours.gas_q8, neighbours.air_q8],
    }
    return Document(PARAMETERS, detector.channels, tables)


def load(detector: "Detector", document: Document) -> None:
    """Raises DocumentError, and changes nothing, unless every table is fit for this detector.

    A channel that knows its usual air already keeps it.
    """
    document.require(PARAMETERS, detector.channels)
    if document.version < latest_version(PARAMETERS):
        from elba_core.upgrade import upgraded

        document = upgraded(document)
    tables = _checked(document)
    if not detector.knows_air():
        detector.climate.recall(tables["climate_q12"][0] << 12)
    for i, track in enumerate(detector.tracks):
        usual = level_of(tables["air_q12"][i], track.direction == RISES)
        track.recall(usual, tables["age_s"][i], tables["swing_q12"][i] << 12)
        track.noise.recall(tables["deviation_q16"][i] << 8, tables["step_q12"][i] << 12)
    detector.ensemble.mahalanobis.recall(tables["agreement_q16"], tables["precision_q8"])
    detector.ensemble.neighbours.recall(tables["points"], tables["spacing"], tables["platt_q8"])


def _checked(document: Document) -> "dict[str, Sequence[int]]":
    count = len(document.channels)
    stored = min(len(document.tables.get("spacing", ())), CAPACITY)
    for name, length, low, high in (
        ("air_q12", count, 0, _MAX_LN_Q12),
        ("age_s", count, tuning.LEARNING_S, OLDEST_S),
        ("swing_q12", count, 0, _MAX_SWING_Q12),
        ("deviation_q16", count, 0, ONE >> 8),
        ("step_q12", count, 0, tuning.LARGEST_STEP >> 12),
        ("climate_q12", 1, 0, _MAX_CLIMATE_Q12),
        ("precision_q8", count * count, -MOST_Q8, MOST_Q8),
        ("agreement_q16", count * count, -(1 << 16), 1 << 16),
        ("points", stored * count, -128, 127),
        ("spacing", stored, MIN_SPACING, 255),
        ("platt_q8", 2, -(1 << 15), 1 << 15),
    ):
        table = document.table(name, length)
        if length and not low <= min(table) <= max(table) <= high:
            raise DocumentError(f"table '{name}' should lie between {low} and {high}")
    if document.tables["platt_q8"][0] >= document.tables["platt_q8"][1]:
        raise DocumentError("table 'platt_q8' should put gas nearer than air")
    return document.tables
