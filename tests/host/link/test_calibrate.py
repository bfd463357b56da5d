import pytest

import elba as api
from elba.detection.parameters import read_parameters
from elba.link import calibration
from elba.link.guide import Guide
from tests.host.link.rig import elba, served


class Tester:
    """Does as told, to a virtual board."""

    __test__ = False

    def __init__(self, stage, deeds):
        self.stage, self.deeds, self.heard, self.shown = stage, deeds, [], []

    def say(self, text):
        self.heard.append(text)
        for words, deed in self.deeds.items():
            if words in text:
                self.stage.tell(deed)

    def show(self, text):
        self.shown.append(text)

    def typed(self):
        return "y"


def test_a_person_is_led_from_warm_up_to_a_passed_bump_test():
    with served(speed=150) as stage, api.connect(stage.port) as device:
        person = Tester(stage, {"Hold the gas": "gas", "Take the gas away": "clear"})
        guide = Guide(device, person)
        calibration.fit_and_push(guide, 120, None)
        calibration.bump_test(guide)
        assert "parameters: pushed" in map(str, device.log())
    assert "Bump test passed" in person.heard[-1]
    assert any("Recording clean air: 1:59 left" in line for line in person.shown)
    recording = guide.recording()
    assert set(recording.labels) == {"air", "gas", "either"}
    assert set(api.detect(recording).state[recording.labels == "gas"]) <= {"trace", "gas"}


@pytest.mark.parametrize(("deed", "cause"), [("gas", "met gas"), ("break mq2", "mq2 unplugged")])
def test_spoiled_clean_air_changes_nothing(deed, cause):
    with served(speed=200) as stage, api.connect(stage.port) as device:
        with pytest.raises(api.InputError, match=cause):
            calibration.fit_and_push(Guide(device, Tester(stage, {"Clean air": deed})), 300, False)
        assert "parameters" not in [event.what for event in device.log()]


def test_the_command_saves_its_work_and_fails_with_a_bump_test_that_gets_no_gas(tmp_path):
    with served(speed=200) as stage:
        files = "--out", tmp_path / "p.json", "--record", tmp_path / "r.csv"
        result = elba("calibrate", "--port", stage.port, "--air-seconds", 120, *files)
    assert result.status == 1 and "bump test failed" in result.err
    assert len(read_parameters(tmp_path / "p.json").channels) == 3
    assert (api.read(tmp_path / "r.csv").labels == "air").sum() >= 240
