"""Fusion with a real network. It needs the thermal extra and a download, so it runs only when named."""

import pytest

import elba
from elba.identify import images
from tests.host.identify.data import thermal_set

OPTIONS = {"image_column": "Corresponding Image Name", "backbone": "timm/resnet18.a1_in1k"}


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(images, "user_cache_path", lambda *names, **options: tmp_path)


def test_fusion_beats_each_source_by_15_points(tmp_path):
    folder = tmp_path / "frames"
    model = elba.train(thermal_set(folder, 50, 1), images=folder, **OPTIONS)
    new = thermal_set(folder, 25, 2)
    right = (model.identify(new, images=folder, unknown=False)["gas"] == new["Gas"]).mean()
    unknown = (model.identify(new, images=folder)["gas"] == "unknown").mean()
    sources = model.report.sources
    print(f"cross-validated: {sources}; new frames: {right:.0%} right, {unknown:.0%} unknown by default")
    assert min(sources["fused"], right) >= max(sources["sensors"], sources["images"]) + 0.15
    assert unknown < 0.2


def test_a_backbone_that_timm_lacks_is_named():
    with pytest.raises(elba.InputError, match="'resnet19' is not among"):
        images.load_network("resnet19")
