"""The tower that a GPU runs. The CPU stands in."""

import numpy as np
import pytest

from rankviz.encoders import load_encoder
from rankviz.encoders.base import EXACT
from rankviz.encoders.torch.vit import vit_tower
from rankviz.photos.sample import varied_crops


@pytest.mark.parametrize(("half", "limit"), [(False, 1e-4), (True, 1e-2)])
def test_it_embeds_as_open_clip_does(tmp_path, half, limit):
    encoder, (wide, tall) = load_encoder(), varied_crops(2)
    photos = [wide.resize((501, 300)), tall.resize((150, 333))]
    towers = vit_tower(encoder.model_spec.checkpoint, half), encoder.tower(EXACT, tmp_path)
    ours, theirs = (tower.embed_with_layers(list(map(tower.prepare, photos))) for tower in towers)
    for found, expected in zip(ours, theirs, strict=True):
        assert np.linalg.norm(found - expected) < limit * np.linalg.norm(expected)
