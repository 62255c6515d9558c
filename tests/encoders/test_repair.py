"""What can be computed or fetched again repairs itself."""

import os

import numpy as np
import pytest
import safetensors.numpy
import torch
from PIL import Image

from rankviz import Progress, RankvizError
from rankviz.encoders import load_encoder
from rankviz.encoders.base import INT8, Network
from rankviz.encoders.hub import hub_file
from rankviz.encoders.onnx.integer_model import IntegerModel
from rankviz.encoders.torch.tower import TorchTower
from rankviz.errors import Repaired
from rankviz.evaluation.methods import training
from rankviz.onnx_models.stream import Stream
from rankviz.photos.mtcnn import Mtcnn
from rankviz.photos.sample import write_sample_album

WHOLE = {
    "model.safetensors": safetensors.numpy.save({"w": np.ones(99)}),
    "tokenizer.json": b'{"a":{},"b":{}}',
}


def cut(file, share=0.5):
    os.truncate(file, int(os.path.getsize(file) * share))


@pytest.mark.parametrize("name", WHOLE)
@pytest.mark.parametrize("share", [0, 0.02, 0.5, 0.99])
def test_a_damaged_download_is_fetched_again_or_named(tmp_path, monkeypatch, name, share):
    def offline(*_, **__):
        raise ConnectionError

    def online(*_, force_download, **__):
        return file.write_bytes(WHOLE[name]) and file if force_download else file

    (file := tmp_path / name).write_bytes(WHOLE[name])
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_, **__: str(file))
    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
    assert hub_file("nobody/nothing", name) == file
    cut(file, share)
    with pytest.raises(RankvizError, match=f"{name} is damaged"):
        hub_file("nobody/nothing", name)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", online)
    assert hub_file("nobody/nothing", name).read_bytes() == WHOLE[name]


def test_a_damaged_fast_model_counts_as_not_prepared(tmp_path):
    model = IntegerModel(load_encoder().model_spec.checkpoint, tmp_path)
    model.file.parent.mkdir()
    model.file.write_bytes(b"\x08\x0a:\xff")
    model.file.with_suffix(".json").touch()
    assert model.verdict() is None
    model.file.with_suffix(".json").write_text('{"variant":"int8","cosine":1,"speed_up":3}')
    assert model.prepare(Progress()).variant == INT8
    with pytest.raises(Repaired):
        Stream(model.file)
    assert model.verdict() is None


def test_the_face_detector_and_the_sample_album_are_made_again(tmp_path):
    for make, folder in ((Mtcnn, tmp_path / "cache"), (write_sample_album, tmp_path / "sample")):
        make(folder)
        whole = {file: file.read_bytes() for file in sorted(folder.rglob("*.*")) if file.suffix != ".txt"}
        spared, *others = whole
        os.utime(spared, (0, 0))
        for file in others[-2:]:
            cut(file)
        make(folder)
        assert {file: file.read_bytes() for file in whole} == whole
        assert spared.suffix == ".csv" or spared.stat().st_mtime == 0


@pytest.mark.parametrize("share", [0, 0.001, 0.5, 0.99])
def test_a_damaged_checkpoint_counts_as_none(tmp_path, share):
    training.save(file := tmp_path / "state.pt", {"epoch": 3, "best": torch.ones(999)})
    assert training.load(file)["epoch"] == 3
    cut(file, share)
    assert training.load(file) is None


def test_trained_weights_are_known_by_their_bytes(tmp_path):
    (file := tmp_path / "model.safetensors").write_bytes(WHOLE[file.name])
    signature = load_encoder(f"tuned:{file}").signature
    os.utime(file, (0, 0))
    assert load_encoder(f"tuned:{file}").has_signature(signature)
    cut(file)
    with pytest.raises(RankvizError, match="damaged"):
        load_encoder(f"tuned:{file}").network()


def test_a_batch_that_overflows_float16_is_run_in_float32():
    module = torch.nn.Sequential(torch.nn.Flatten(), torch.nn.Linear(3, 2, bias=False))
    torch.nn.init.constant_(module[1].weight, 60_000)
    tower = TorchTower(Network(module, lambda photo: photo, (0,) * 3, (1,) * 3), half=True)
    vectors = tower.embed([tower.prepare(Image.new("RGB", (1, 1), "white"))])
    np.testing.assert_allclose(vectors, [[0.5**0.5] * 2], rtol=1e-5)
