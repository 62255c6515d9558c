"""Train the encoder and a linear head end to end."""

import itertools
import math
from typing import Any

import numpy as np
import torch

from rankviz.encoders.base import unit
from rankviz.encoders.devices import best_device
from rankviz.encoders.torch.tower import Projected
from rankviz.evaluation.methods.settings import FinetuneSettings
from rankviz.evaluation.methods.training import Pixels, Training, as_safetensors, copy_of, load, save, train
from rankviz.evaluation.metrics import validation_scores
from rankviz.evaluation.task import Fitted, Photos, Prediction, Task
from rankviz.jobs import Progress

EPOCHS = {"paper": 20, "quick": 4}
QUICK_PHOTOS = 1000
_HEAD_RATE, _WARM_UP = 0.1, 0.1
_SMALL_BATCH_ENCODERS = ("convnextv2-l", "dinov2-b14", "clip-convnext-l")


def grid(task: Task, tower: Any) -> list[tuple[float, float]]:
    """Pairs of the encoder's learning rate and weight decay."""
    attends = any("attn" in name for name, _ in tower.named_modules())
    convolutional = not task.encoder.has_text and not attends
    if task.budget == "quick":
        return [(1e-4, 1e-5) if convolutional else (1e-5, 1e-4)]
    if convolutional:
        return list(itertools.product((1e-4, 1e-3), (0.0, 1e-5)))
    return list(itertools.product((1e-7, 1e-6, 1e-5), (0.0, 1e-5, 1e-4, 1e-3)))


def warm_then_cosine(done: float) -> float:
    if done < _WARM_UP:
        return done / _WARM_UP
    return 0.5 * (1 + math.cos(math.pi * (done - _WARM_UP) / (1 - _WARM_UP)))


def finetune(task: Task, settings: FinetuneSettings, progress: Progress) -> Fitted:
    photos = task.train
    if task.budget == "quick":
        photos = photos.subset(np.random.default_rng(task.seed).permutation(len(photos))[:QUICK_PHOTOS])
    mean, spread = float(photos.labels.mean()), float(photos.labels.std())
    network = task.encoder.network()
    tower, head = Projected(network), torch.nn.Linear(photos.vectors.shape[1], 1)
    for parameter in head.parameters():
        torch.nn.init.zeros_(parameter)
    model = torch.nn.Sequential(tower, head).to(best_device())
    pixels, initial = Pixels(network, network.to_input_size), copy_of(model)

    def values(files: list[str]) -> np.ndarray:
        return pixels.embed(model, files, progress)[:, 0] * spread + mean

    def loss(rows: np.ndarray, random: np.random.Generator) -> Any:
        inputs, mirrored = pixels.batch([photos.files[row] for row in rows], random)
        labels = (photos.labels[rows] * np.where(mirrored, task.flip_sign, 1) - mean) / spread
        return (model(inputs)[:, 0].float() - inputs.new_tensor(labels)).square().mean()

    def validate() -> float:
        return float(validation_scores(values(task.val.files)[:, None], task.val.labels)[0])

    batch = 16 if task.budget == "quick" or task.encoder.name in _SMALL_BATCH_ENCODERS else 128
    search = load(task.checkpoints / "search.pt") or {"done": 0, "selection": {"val_srcc": -math.inf}}
    for number, (rate, decay) in list(enumerate(grid(task, tower)))[search["done"] :]:
        model.load_state_dict(initial)
        groups = [{"params": tower.parameters(), "lr": rate}, {"params": head.parameters(), "lr": _HEAD_RATE}]
        optimiser = torch.optim.AdamW(groups, weight_decay=decay, fused=True)
        epochs, checkpoint = settings.epochs or EPOCHS[task.budget], task.checkpoints / f"run-{number}.pt"
        run = Training(model, optimiser, len(photos), batch, epochs, warm_then_cosine, loss, validate)
        run.prefetch = lambda rows: pixels.prefetch([photos.files[row] for row in rows])
        epoch, score = train(run, task.seed, checkpoint, progress)
        if score > search["selection"]["val_srcc"]:
            chosen = {"learning_rate": rate, "weight_decay": decay, "epoch": epoch, "photos": len(photos)}
            search.update(selection=chosen | {"val_srcc": score}, model=copy_of(model))
        search["done"] = number + 1
        save(task.checkpoints / "search.pt", search)
        checkpoint.unlink(missing_ok=True)
    model.load_state_dict(search["model"])
    model.eval()

    def predict(test: Photos) -> Prediction:
        return Prediction(found := values(test.files), found)

    fitted = Fitted(predict, search["selection"])
    if settings.keep_weights is not False:
        fitted.direction = unit(head.weight.detach().cpu().numpy()[0])
        fitted.weights = as_safetensors(tower, task.encoder.name)
    return fitted
