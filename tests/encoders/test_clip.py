"""The real CLIP ViT-B/32."""

import csv
import socket

import numpy as np
import pytest
from scipy.io import loadmat
from scipy.stats import spearmanr

from rankviz import Album, RankvizError
from rankviz.encoders import load_encoder
from rankviz.encoders.clip import ClipEncoder
from rankviz.encoders.specs import SPECS
from rankviz.jobs import Progress


def test_prompts_embed_as_in_open_clip():
    import torch

    encoder = load_encoder()
    texts = ["a photo of a cat", "a photo of a dog’s bowl", "Été à Zürich 写真", "x", "a photo of a cat"]
    with torch.inference_mode():
        expected = encoder.model()[0].encode_text(encoder.tokenizer()(texts), normalize=True).numpy()
    np.testing.assert_allclose(encoder.embed_text(texts), expected, atol=1e-4)
    with pytest.raises(RankvizError, match="too long"):
        encoder.embed_text(["word " * 80])


def test_after_the_download_it_works_offline(monkeypatch):
    load_encoder().download(Progress())
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("reached for the network"))
    fresh = ClipEncoder("fresh", "ViT-B-32-quickgelu/openai")
    fresh.download(Progress())
    assert fresh.network().module.output_dim == fresh.embed_text(["a cat"]).shape[1]


def test_prompts_sort_the_sample_album(sample, clip_workspace):
    album = Album.open(sample)
    ranking = album.rank(album.axis(low_text="blurry", high_text="sharp"))
    with open(sample / "sharpness.csv") as file:
        sharpness = {row["path"]: float(row["label"]) for row in csv.DictReader(file)}
    labelled = [(photo.score, sharpness[photo.path]) for photo in ranking if photo.path in sharpness]
    assert len(labelled) == 120 and spearmanr(*zip(*labelled, strict=True)).statistic > 0.6


def test_swapping_the_evidence_reverses_the_axis(sample, clip_workspace):
    album = Album.open(sample)
    paths = album.catalog.paths
    axis = album.axis(low=paths[0], high_text="bright", labels={paths[1]: 1, paths[30]: 2, paths[60]: 3})
    refiner = album.refine(axis)
    refiner.answer(paths[5], paths[90])
    axis = refiner.place(paths[7], 70)
    assert album.fitter.fit(axis.evidence.swapped()).vector @ axis.vector < -0.99


def test_exact_embeddings_match_the_reference_and_labels_rank_crowds(data, clip_workspace):
    part = data / "shanghaitech" / "part_B_final"
    album = Album.open(part, exact=True)
    reference = np.load(data / "reference" / "shanghaitech-b.npz")
    expected = {
        "/".join(p.split("/")[-3:]): v for p, v in zip(reference["path"], reference["embedding"], strict=True)
    }
    vectors = album.source.snapshot.vectors()
    cosines = [
        expected[album.catalog.paths[p]] @ v for p, v in zip(vectors.owners, vectors.matrix, strict=True)
    ]
    assert len(cosines) == 716 and min(cosines) > 0.999

    def count(path):
        folder, _, name = path.split("/")
        truth = loadmat(part / folder / "ground_truth" / f"GT_{name[:-4]}.mat", simplify_cells=True)
        return len(truth["image_info"]["location"])

    axis = album.axis(labels={path: count(path) for path in album.catalog.paths if path.startswith("train")})
    test = [(photo.score, count(photo.path)) for photo in album.rank(axis) if photo.path.startswith("test")]
    assert spearmanr(*zip(*test, strict=True)).statistic >= 0.88


def test_a_tokenizer_from_transformers_is_fetched_once(monkeypatch):
    encoder = load_encoder("open_clip:ViT-B-16-SigLIP2/webli")  # its weights, 1.5 GB, are not needed for this
    tokens = encoder.tokenizer()(["a cat", "a dog"])
    assert tokens.shape == (2, 64) and (tokens[0] != tokens[1]).sum() == 1
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("reached for the network"))
    monkeypatch.setattr(socket.socket, "sendall", lambda *_: pytest.fail("reached for the network"))
    assert encoder.tokenizer()(["a cat", "a dog"]).equal(tokens)


def test_a_tokenizer_that_cannot_be_fetched_is_named(monkeypatch):
    def offline(*_, **__):
        raise OSError

    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.setattr("huggingface_hub.list_repo_files", offline)
    with pytest.raises(RankvizError, match="Could not download timm/ViT-B-16-SigLIP2"):
        load_encoder("open_clip:ViT-B-16-SigLIP2/webli").tokenizer()


def test_a_checkpoint_is_described_as_open_clip_has_it():
    import open_clip

    for spec in SPECS.values():
        if checkpoint := spec.checkpoint:
            architecture, tag = spec.source.removeprefix("open_clip:").split("/")
            published = open_clip.get_pretrained_cfg(architecture, tag)
            vision = open_clip.model.CLIPVisionCfg(**open_clip.get_model_config(architecture)["vision_cfg"])
            assert (checkpoint.mean, checkpoint.std) == (published["mean"], published["std"])
            assert checkpoint.repository == published["hf_hub"].rstrip("/")
            sizes = (checkpoint.side, checkpoint.patch, checkpoint.head_width)
            assert sizes == (vision.image_size, vision.patch_size, vision.head_width)
            assert load_encoder(spec.source).model_spec is spec
