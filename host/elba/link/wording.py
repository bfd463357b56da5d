"""Samples in a few words, as every command puts them."""

from elba.link.messages import Sample

LATCHED = "alarm latched"


def clock(seconds: float) -> str:
    minutes, seconds = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes}:{seconds:02}"


def ohms(value: float) -> str:
    """To four digits, such as 9.830k."""
    scale, prefix = (1e6, "M") if value >= 999_950 else (1e3, "k") if value >= 1000 else (1, "")
    return f"{value / scale:#.4g}".rstrip(".") + prefix if prefix else f"{value:.0f}"


def faults(sample: Sample) -> str:
    return ", ".join(f"{name} {fault}" for name, fault in sample.faults.items())


def remarks(sample: Sample) -> list[str]:
    """All that qualifies the state."""
    said = [
        sample.gas,
        "the air differs from last time" if sample.air_differs else "",
        LATCHED if sample.shown != sample.state else "",
        f"muted {sample.muted_s} s" if sample.muted_s else "",
        faults(sample),
    ]
    return [remark for remark in said if remark]


def summary(sample: Sample) -> str:
    return ", ".join([sample.state, f"level {sample.level}", *remarks(sample)])
