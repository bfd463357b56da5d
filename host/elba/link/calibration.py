"""The whole calibration: warm up, clean air, a test gas if there is one, fit, push, bump test."""

from statistics import fmean

from elba.detection.fitting import fit
from elba.errors import ElbaError, InputError
from elba.link.guide import Guide
from elba.recordings.recording import AIR
from elba_core.codec import Document

_MOST_TRACE = 0.2  # of the time in clean air; a draught makes a short trace, and belongs in the fit
_GAS_S = 30
_RESPONSE_LIMIT_S = 60
_RECOVERY_LIMIT_S = 1800
_BUMP_LIMIT_S = 90  # the device gives its verdict within 60 s

Span = tuple[float, float]


def fit_and_push(guide: Guide, air_s: float, with_gas: bool | None) -> Document:
    """`with_gas` None asks the person."""
    guide.say("1. Warm-up. Leave the device in clean, still air.")
    guide.warm_up(ready=("learning", "air"))
    guide.say("2. Clean air. Keep breath, drinks and sprays away from the sensors.")
    air = _clean_air(guide, air_s)
    if with_gas is None:
        answer = guide.ask("3. Do you have a test gas, such as a tissue with a little alcohol? [y/N]")
        with_gas = answer.lower() in ("y", "yes")
    else:
        guide.say("3. Test gas." if with_gas else "3. Test gas: skipped.")
    gas = _test_gas(guide) if with_gas else []
    guide.say("4. Fitting, and pushing the parameters.")
    document = fit([guide.recording()], air=[air], gas=gas)
    guide.device.push(document)
    guide.say("The device has stored them, and uses them now.")
    return document


def bump_test(guide: Guide) -> None:
    """Has the device check that it responds to gas. Raises ElbaError if it does not."""
    if guide.ask("5. Bump test. Have a test gas ready and press Enter, or type skip.").lower() == "skip":
        guide.say("Skipped. Do a bump test before you rely on the device.")
        return
    if guide.warm_up().shown == "gas":
        guide.device.mute()  # acknowledges an alarm that is over
    guide.device.console.ask("bump")
    guide.events.clear()
    guide.say("Hold the gas by the sensors now.")
    guide.wait_until(lambda _: any(e.what == "bump" for e in guide.events), "Bump test", _BUMP_LIMIT_S)
    verdict = next((event.detail for event in guide.events if event.what == "bump"), "gave no verdict")
    if not verdict.startswith("passed"):
        raise ElbaError(f"bump test {verdict}. Do not rely on the device until one has passed")
    guide.say(f"Bump test {verdict}. Take the gas away. If the alarm sounded, the button then ends it.")


def _clean_air(guide: Guide, seconds: float) -> Span:
    samples = guide.stretch(AIR, seconds, "Recording clean air")
    states = {sample.state for sample in samples}
    if "gas" in states or fmean(sample.state == "trace" for sample in samples) > _MOST_TRACE:
        raise InputError("the device met gas in what should be clean air. Nothing was changed; try elsewhere")
    if "warmup" in states:
        raise InputError("the device restarted while it recorded clean air. Nothing was changed; try again")
    return guide.time_s - (samples[-1].time_s - samples[0].time_s), guide.time_s


def _test_gas(guide: Guide) -> list[Span]:
    guide.warm_up()
    guide.say("Hold the gas by the sensors now.")
    if not guide.wait_until(lambda s: s.senses_gas, "Waiting for a response", _RESPONSE_LIMIT_S):
        guide.say("The sensors did not respond, so the fit uses clean air alone. Take the gas away.")
        return []
    start_s = guide.time_s
    guide.stretch("gas", _GAS_S, "Keep it there")
    span = start_s, guide.time_s
    guide.say("Take the gas away.")
    if not guide.wait_until(lambda s: s.state == "air", "Waiting for clean air", _RECOVERY_LIMIT_S):
        raise InputError("the air was not clean again after half an hour. Nothing was changed")
    return [span]
