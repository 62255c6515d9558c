"""Choosing a device and sharing it. The CPU stands in for each kind of GPU."""

import functools
import threading
import time

import numpy as np
import pytest
import torch
from PIL import Image

from rankviz import Album
from rankviz.encoders import Network, devices
from rankviz.encoders.devices import best_device, device_in_use, taking_turns
from rankviz.evaluation.methods import training
from rankviz.jobs import Progress, map_on_threads
from tests.support.cli import run
from tests.support.photos import paint

TOO_OLD = "CUDA error: no kernel image is available for execution on the device"


@pytest.fixture
def card(monkeypatch):
    """A machine with a card, on which making a tensor does what the test says."""
    monkeypatch.delenv("RANKVIZ_DEVICE", raising=False)
    monkeypatch.setattr(devices, "_choose", functools.cache(devices._choose.__wrapped__))
    monkeypatch.setattr(devices, "_kind_present", lambda: "cuda")
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda: "Tesla T4")
    return lambda make: monkeypatch.setattr(torch, "ones", lambda *shape, **_: make(shape))


def test_a_card_that_passes_its_trial_is_used(card, caplog):
    card(lambda shape: torch.full(shape, 1.0))
    assert best_device() == "cuda"
    assert str(device_in_use()) == "Models run on the GPU (Tesla T4)." and not caplog.messages


def test_a_card_without_kernels_gives_way_to_the_cpu_and_says_why_once(card, caplog):
    def too_old(_):
        raise RuntimeError(f"{TOO_OLD}\nFor debugging consider passing CUDA_LAUNCH_BLOCKING=1")

    card(too_old)
    assert set(map_on_threads(lambda _: best_device(), range(8), 4)) == {"cpu"}
    assert caplog.messages == [f"Models run on the CPU. The GPU failed a trial in PyTorch: {TOO_OLD}."]


def test_a_card_that_computes_nothing_is_not_used(card):
    card(torch.zeros)
    assert best_device() == "cpu" and "wrong" in device_in_use().why_not_gpu


@pytest.mark.parametrize(("asked", "why"), [("cpu", ""), (" CPU ", ""), ("gpu", "cpu, cuda, mps.")])
def test_asking_for_another_device_leaves_the_card_alone(card, monkeypatch, asked, why):
    card(lambda _: pytest.fail("tried the card"))
    monkeypatch.setenv("RANKVIZ_DEVICE", asked)
    assert best_device() == "cpu" and device_in_use().why_not_gpu.rpartition("none of ")[2] == why


@pytest.mark.parametrize(("native", "expected"), [(True, torch.bfloat16), (False, torch.float16)])
def test_emulated_bfloat16_is_not_trained_in(monkeypatch, native, expected):
    monkeypatch.setattr(training, "best_device", lambda: "cuda")
    monkeypatch.setattr(
        torch.cuda, "is_bf16_supported", lambda including_emulation=True: native or including_emulation
    )
    assert training.training_precision() == expected


def test_on_mps_threads_take_turns_even_in_the_backward_pass(monkeypatch):
    monkeypatch.setattr(devices, "best_device", lambda: "mps")
    inside, crowds = [], []

    def occupy(_):
        inside.append(1)
        time.sleep(0.01)
        crowds.append(len(inside))
        inside.pop()
        return torch.zeros(1)

    def work(_):
        (weight := torch.zeros(1, requires_grad=True)).register_hook(occupy)
        with taking_turns():
            (2 * weight).backward()
            torch.zeros(1).apply_(occupy)

    list(map_on_threads(work, range(4), 4))
    assert crowds == [1] * 8


def test_on_mps_long_work_lets_others_in(monkeypatch):
    monkeypatch.setattr(devices, "best_device", lambda: "mps")

    def work(_):
        with taking_turns():
            both_inside.wait(10)
            return float(torch.ones(2).sum())

    both_inside = threading.Barrier(2)
    assert list(map_on_threads(work, range(2), 2)) == [2, 2]


def test_the_next_batch_is_decoded_during_a_step(tmp_path):
    files = [str(paint(tmp_path / f"{level}.png", level)) for level in range(12)]
    decoded, seen, model = threading.Semaphore(0), [], torch.nn.Linear(1, 1)

    def resize(photo):
        decoded.release()
        return photo.resize((2, 2), Image.Resampling.BOX)

    pixels = training.Pixels(Network(None, lambda photo: photo.resize((2, 2)), (0,) * 3, (1,) * 3), resize)

    def loss(rows, _):
        inputs = pixels.batch([files[row] for row in rows])[0].cpu()
        assert seen or all(decoded.acquire(timeout=10) for _ in range(8))
        np.testing.assert_allclose(255 * inputs[:, 0, 0, 0], rows, atol=1e-3)
        seen.extend(rows)
        return model(inputs[:, 0, 0, :1]).sum()

    plan = training.Training(model, torch.optim.SGD(model.parameters()), 12, 4, 1, float, loss, float)
    plan.prefetch = lambda rows: pixels.prefetch([files[row] for row in rows])
    training.train(plan, 0, tmp_path / "run.pt", Progress())
    assert sorted(seen) == list(range(12))
    assert sum(decoded.acquire(blocking=False) for _ in range(12)) == 4  # none was decoded twice


def test_an_indexed_album_is_ranked_without_a_trial(album, greys, colours, monkeypatch):
    monkeypatch.setattr(devices, "_choose", lambda _: pytest.fail("it would import torch"))
    assert len(Album.open(greys, encoder=colours).rank(lambda vectors: vectors[:, 0])) == 40


def test_indexing_names_the_device_when_there_is_work(greys, capsys, monkeypatch):
    monkeypatch.setenv("RANKVIZ_DEVICE", "cpu")
    first, again = (run(capsys, "index", greys)[2] for _ in range(2))
    assert "Models run on the CPU." in first and again == "40 photos are indexed.\n"
