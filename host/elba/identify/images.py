"""Features of images, from a pretrained network of timm. Only a cache miss loads the network."""

import hashlib
import io
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from platformdirs import user_cache_path

from elba.errors import InputError
from elba.identify.samples import IMAGE, Column, Floats, Progress, Samples, listed

if TYPE_CHECKING:
    from PIL.Image import Image

_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp")
_BATCH = 16
_MOST_PIXELS = 50_000_000
_LONGEST_SIDE = 1024  # of an image while it waits in a batch

Network = Callable[[Sequence["Image"]], Floats]


def with_images(
    samples: Samples, folder: Path, names: list[str], backbone: str, progress: Progress
) -> Samples:
    """The samples with the features of each row's image."""
    features = _features(_find(folder, names), backbone, progress)
    columns = [Column(f"{IMAGE} {index}", IMAGE, IMAGE) for index in range(features.shape[1])]
    return Samples((*samples.columns, *columns), np.hstack([samples.features, features]), samples.rows)


def _find(folder: Path, names: list[str]) -> list[Path]:
    """A name may leave out the suffix and any leading folders, as long as it fits one image."""
    if not folder.is_dir():
        raise InputError(f"--images {folder} is not a folder")
    index: dict[str, list[Path]] = {}
    for path in sorted(folder.rglob("*")):
        if path.suffix.lower() in _SUFFIXES:
            parts = path.relative_to(folder).parts
            for start in range(len(parts)):
                tail = "/".join(parts[start:]).casefold()
                for key in (tail, tail[: -len(path.suffix)]):
                    index.setdefault(key, []).append(path)
    paths = []
    for row, name in enumerate(names, 1):
        found = index.get(name.replace("\\", "/").removeprefix("./").casefold(), [])
        if folder / name in found:
            found = [folder / name]
        if not found:
            raise InputError(
                f"row {row}: no image '{name}' in {folder}" if name else f"row {row} names no image"
            )
        if len(found) > 1:
            raise InputError(f"row {row}: '{name}' fits more than one image: {listed(found, 3)}")
        paths.append(found[0])
    return paths


def _features(paths: list[Path], backbone: str, progress: Progress) -> Floats:
    """An image is cached by its content, batch by batch, so a run that is stopped loses little."""
    store = user_cache_path("elba", appauthor=False, ensure_exists=True) / "image-features-1.sqlite"
    network, vectors = None, []
    try:
        with closing(sqlite3.connect(store, timeout=60)) as cache:
            cache.execute("CREATE TABLE IF NOT EXISTS features (key BLOB PRIMARY KEY, vector BLOB)")
            for start in range(0, len(paths), _BATCH):
                progress("Reading images", start, len(paths))
                keys, missing = [], {}
                for row, path in enumerate(paths[start : start + _BATCH], start + 1):
                    content = _read(path, row)
                    keys.append(hashlib.sha256(backbone.encode() + b"\0" + content).digest())
                    if not cache.execute("SELECT 1 FROM features WHERE key = ?", keys[-1:]).fetchone():
                        missing[keys[-1]] = _decode(content, path, row)
                if missing:
                    network = network or load_network(backbone)
                    found = [vector.astype("<f4").tobytes() for vector in network(list(missing.values()))]
                    with cache:
                        cache.executemany(
                            "REPLACE INTO features VALUES (?, ?)", zip(missing, found, strict=True)
                        )
                for key in keys:
                    (vector,) = cache.execute("SELECT vector FROM features WHERE key = ?", [key]).fetchone()
                    vectors.append(np.frombuffer(vector, "<f4"))
    except sqlite3.Error as error:
        raise InputError(f"the cache {store} cannot be used ({error}); it is safe to delete") from None
    return np.array(vectors, dtype=float)


def _read(path: Path, row: int) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"row {row}: the image {path} cannot be read ({error.strerror})") from None


def _decode(content: bytes, path: Path, row: int) -> "Image":
    from PIL import Image  # matplotlib brings it

    try:
        image: Image.Image = Image.open(io.BytesIO(content))
        if image.width * image.height > _MOST_PIXELS:
            raise ValueError
        if image.mode == "F" or image.mode.startswith("I"):
            # A radiometric frame has 16 bits or more, which a plain conversion would clip to white.
            values = np.nan_to_num(np.asarray(image, dtype=float))
            image = Image.fromarray(
                np.rint(255 * (values - values.min()) / (np.ptp(values) or 1)).astype(np.uint8)
            )
        image = image.convert("RGB")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise InputError(f"row {row}: {path} is damaged, too large or no image") from None
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    return image


def load_network(backbone: str) -> Network:
    try:
        import timm
        import torch
    except ImportError:
        raise InputError(
            'images need the thermal extra: run pip install ".[thermal]" in Elba\'s folder'
        ) from None
    name = backbone.removeprefix("timm/")
    # A model file names its backbone, so only timm's own list may be reached through it.
    if ":" in name or not timm.is_model(name):
        raise InputError(f"--backbone '{backbone}' is not among timm's models, such as resnet18.a1_in1k")
    try:
        network = timm.create_model(name, pretrained=True, num_classes=0).eval()
    except Exception as error:  # the hub's client, its transport and timm each have their own
        raise InputError(f"the weights of --backbone '{backbone}' could not be loaded: {error}") from None
    # The whole frame is kept, since a plume may be at its edge.
    config = timm.data.resolve_model_data_config(network) | {"crop_pct": 1.0, "crop_mode": "squash"}
    prepare = timm.data.create_transform(**config)

    def run(images: Sequence["Image"]) -> Floats:
        with torch.inference_mode():
            return np.asarray(network(torch.stack([prepare(image) for image in images])).numpy())

    return run
