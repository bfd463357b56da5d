"""Parameters that an earlier release stored. A device loads this only when it meets such a file."""

from elba_core import tuning
from elba_core.channel import RISES, direction_of
from elba_core.codec import PARAMETERS, Document


def upgraded(document: Document) -> Document:
    """In the latest version. Version 1 had slopes for the climate, and no mirror for a channel that rises."""
    if document.version > 1:
        return document
    count, tables = len(document.channels), dict(document.tables)
    signs = [-1 if direction_of(channel) == RISES else 1 for channel in document.channels]
    tables["deviation_q16"] = document.table("scatter_q16", count)
    tables["age_s"] = [tuning.WARM_S] * count
    tables["swing_q12"] = [0] * count
    tables["climate_q12"] = [0]
    for name in "precision_q8", "agreement_q16":
        matrix = document.table(name, count * count)
        tables[name] = [matrix[at] * signs[at // count] * signs[at % count] for at in range(count * count)]
    tables["points"] = [min(z * signs[at % count], 127) for at, z in enumerate(tables.get("points", ()))]
    return Document(PARAMETERS, document.channels, tables)
