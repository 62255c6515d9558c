import shutil

import numpy as np
import pytest

from rankviz import Album, Progress
from rankviz.encoders import load_encoder, runtimes
from rankviz.encoders.base import EXACT, INT7, INT8, REDUCED, Network
from rankviz.encoders.onnx import integer_model
from rankviz.encoders.onnx.float_model import float_tower
from rankviz.indexing import recipe
from rankviz.photos.decode import decode
from tests.support.encoders import ColourEncoder

CHECKPOINT = load_encoder().model_spec.checkpoint


@pytest.fixture(scope="module")
def photos(data):
    files = sorted((data / "live-challenge" / "images").iterdir())[:12]
    files += sorted((data / "shanghaitech" / "part_A_final" / "train_data" / "images").iterdir())[:12]
    return [decode(file.read_bytes()) for file in files]


def embed(tower, photos):
    return tower.embed([tower.prepare(photo) for photo in photos])


@pytest.fixture(scope="module")
def exact(photos, clip_home):
    return embed(load_encoder().tower(EXACT, clip_home), photos)


def test_the_float_graph_is_the_open_clip_model(photos, exact):
    np.testing.assert_allclose(embed(float_tower(CHECKPOINT)[0], photos), exact, atol=1e-3)


@pytest.mark.parametrize("variant", [None, INT7])
def test_the_integer_tower_is_faithful_and_ignores_batch_mates(photos, exact, tmp_path, variant, monkeypatch):
    monkeypatch.setattr(integer_model, "LEAST_SPEED_UP", 0)
    model = integer_model.IntegerModel(CHECKPOINT, tmp_path)
    assert model.prepare(Progress(), variant).passed
    tower = model.tower()
    together = embed(tower, photos)
    assert (together * exact).sum(1).mean() > 0.995
    np.testing.assert_allclose(
        np.concatenate([embed(tower, [photo]) for photo in photos]), together, atol=1e-6
    )


@pytest.mark.parametrize(
    ("verdict", "missing", "expected"),
    [
        (None, {}, INT8),  # a large album is worth preparing for
        (None, dict.fromkeys(runtimes.VARIANTS, 50), REDUCED),  # a first small one does not wait
        (integer_model.Verdict(INT8, 0.9, 3), {}, REDUCED),  # unfaithful here
        (integer_model.Verdict(INT8, 0.999, 1), {}, REDUCED),  # no faster here
        (
            integer_model.Verdict(INT8, 0.999, 3),
            {REDUCED: 100},
            REDUCED,
        ),  # nearly done, so moving does not pay
        (integer_model.Verdict(INT8, 0.999, 3), {REDUCED: 4000}, INT8),
        (integer_model.Verdict(INT8, 0.999, 3), {EXACT: 2}, EXACT),
    ],
)
def test_the_variant_that_finishes_soonest_is_chosen(tmp_path, monkeypatch, verdict, missing, expected):
    monkeypatch.setattr(runtimes, "best_device", lambda: "cpu")
    monkeypatch.setattr(integer_model.IntegerModel, "verdict", lambda _: verdict)
    monkeypatch.setattr(
        integer_model.IntegerModel, "prepare", lambda *_: integer_model.Verdict(INT8, 0.999, 3)
    )
    missing = dict.fromkeys(runtimes.VARIANTS, 5000) | missing
    assert runtimes.choose_variant(load_encoder(), missing, tmp_path, Progress()) == expected


def test_a_ranking_never_mixes_variants_while_an_album_moves(greys, monkeypatch):
    class Marked(ColourEncoder):
        def tower(self, variant, cache):
            self.sign = 1 if variant == REDUCED else -1
            return self

        def embed(self, prepared):
            return self.sign * super().embed(prepared)

    encoder, signs = Marked(), []
    album = Album.open(greys, encoder=encoder)
    for file in list(greys.iterdir())[:5]:
        shutil.copy(file, file.with_stem(f"new {file.stem}"))
        file.with_stem(f"new {file.stem}").write_bytes(file.read_bytes() + b"new")
    monkeypatch.setattr(recipe, "choose_variant", lambda *_: INT8)
    album.index(
        Progress(lambda _: signs.append(set(np.sign(album.source.snapshot.vectors().matrix[:, -1]).tolist())))
    )
    assert signs[0] == {1} and signs[-1] == {-1} and all(len(seen) == 1 for seen in signs)
    assert len(album.unranked()) == 45


def test_reopening_decodes_nothing(album, greys, colours, monkeypatch):
    monkeypatch.setattr("rankviz.photos.decode.read_file", lambda *_: pytest.fail("read a file"))
    assert Album.open(greys, encoder=colours).unranked().paths == album.unranked().paths


def test_running_out_of_memory_shrinks_the_batch():
    import torch

    from rankviz.encoders.torch.tower import TorchTower

    class Cramped(torch.nn.Flatten):
        def forward(self, pixels):
            if len(pixels) > 3:
                raise torch.OutOfMemoryError("CUDA out of memory")
            return super().forward(pixels)

    tower = TorchTower(Network(Cramped(), lambda image: image, (0, 0, 0), (1, 1, 1)))
    pixels = list(np.random.default_rng(0).integers(1, 256, (10, 1, 1, 3), np.uint8))
    np.testing.assert_allclose(tower.embed(pixels), np.concatenate([tower.embed([p]) for p in pixels]))
