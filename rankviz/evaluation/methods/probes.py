"""Linear and MLP probes on frozen embeddings. All configurations of a search train together."""

import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import torch

from rankviz.axes.head import Head
from rankviz.encoders.base import unit
from rankviz.encoders.devices import best_device
from rankviz.evaluation.methods import Settings
from rankviz.evaluation.metrics import validation_scores
from rankviz.evaluation.task import Fitted, Photos, Prediction, Task
from rankviz.jobs import Progress

EPOCHS = {"paper": 100, "quick": 40}
BATCH = 128
HIDDEN = 128
_BETAS, _EPSILON = (0.9, 0.999), 1e-8  # torch's own for Adam


@dataclass(frozen=True)
class Config:
    flip: bool
    learning_rate: float
    weight_decay: float


def search_space(task: Task) -> list[Config]:
    """Those without flips come first."""
    if task.budget == "quick":
        return [Config(False, float(rate), 1e-5) for rate in np.logspace(-2.5, -1, 4)]
    random, can_flip = np.random.default_rng(task.seed), task.train.flipped is not None
    draws = [
        (random.random() < 0.5 and can_flip, 10 ** random.uniform(-6, -1), 10 ** random.uniform(-7, -4))
        for _ in range(30)
    ]
    return [Config(*draw) for draw in sorted(draws)]


class Batches:
    """Centred vectors and standardised labels, in an order that depends only on the seed."""

    def __init__(self, task: Task) -> None:
        train = task.train
        self.centre, self.mean, self.spread = train.vectors.mean(0), train.labels.mean(), train.labels.std()
        mirrored = train.vectors if train.flipped is None else train.flipped
        self._vectors = self.inputs(np.vstack([train.vectors, mirrored]))
        labels = (np.r_[train.labels, task.flip_sign * train.labels] - self.mean) / self.spread
        self._labels = torch.tensor(labels, dtype=torch.float32, device=best_device())
        self._count, self._seed = len(train), task.seed
        self.per_epoch = math.ceil(self._count / BATCH)

    def inputs(self, vectors: np.ndarray) -> Any:
        return torch.tensor(vectors - self.centre, dtype=torch.float32, device=best_device())

    def as_labels(self, outputs: Any) -> np.ndarray:
        return outputs.cpu().numpy() * self.spread + self.mean

    def of_epoch(self, epoch: int) -> Iterator[tuple[Any, Any]]:
        """(2, n, d) vectors and (2, n) labels: as they are, and with a random half mirrored."""
        random = np.random.default_rng([self._seed, epoch])
        plain = random.permutation(self._count)
        rows = torch.tensor(np.stack([plain, plain + self._count * random.integers(2, size=self._count)]))
        for batch in rows.to(best_device()).split(BATCH, dim=1):
            yield self._vectors[batch], self._labels[batch]


def initial_parameters(dimension: int, hidden: int, seed: int) -> list[Any]:
    """Weight and bias, then for an MLP its output weight and bias. A linear probe starts at zero."""
    if not hidden:
        return [torch.zeros(1, dimension), torch.zeros(1)]
    random = torch.Generator().manual_seed(seed)
    shapes = ((hidden, dimension), (hidden,), (hidden,), (1,))
    fans_in = (dimension, dimension, hidden, hidden)
    return [
        (2 * torch.rand(shape, generator=random) - 1) / fan**0.5
        for shape, fan in zip(shapes, fans_in, strict=True)
    ]


def _forward(parameters: list[Any], inputs: Any) -> Any:
    """(n, d) → (n, configurations), in one matrix product."""
    weight, bias, *output = parameters
    hidden = torch.addmm(bias.flatten(), inputs, weight.flatten(0, 1).T).view(len(inputs), *bias.shape)
    return (hidden.relu() * output[0]).sum(2) + output[1].T if output else hidden[:, :, 0]


def cosine_decay(step: int, steps: int) -> float:
    return 0.5 * (1 + math.cos(math.pi * step / steps))


def search(
    task: Task, batches: Batches, hidden: int, progress: Progress
) -> tuple[np.ndarray, list[np.ndarray]]:
    """Validation SRCC by (epoch, configuration), and the parameters at its first maximum."""
    configs, epochs, device = search_space(task), EPOCHS[task.budget], best_device()
    start = initial_parameters(task.train.vectors.shape[1], hidden, task.seed)
    sizes = [part.numel() for part in start]
    # A row a configuration, so that Adam is a few operations on one matrix.
    flat = torch.cat([part.flatten() for part in start]).repeat(len(configs), 1).to(device).requires_grad_()
    first, second = torch.zeros_like(flat), torch.zeros_like(flat)
    rates, decays = (
        torch.tensor([[getattr(c, name)] for c in configs], device=device)
        for name in ("learning_rate", "weight_decay")
    )
    unflipped = sum(not config.flip for config in configs)
    groups = [
        (view, rows) for view, rows in enumerate((slice(unflipped), slice(unflipped, None))) if configs[rows]
    ]

    def parameters(rows: Any) -> list[Any]:
        return [
            part.reshape(len(rows), *like.shape)
            for part, like in zip(rows.split(sizes, 1), start, strict=True)
        ]

    validation, scores, best, step = (
        batches.inputs(task.val.vectors),
        np.full((epochs, len(configs)), -np.inf),
        [],
        0,
    )
    progress.begin("Training", epochs, "epochs")
    for epoch in range(epochs):
        for inputs, labels in batches.of_epoch(epoch):
            errors = [
                _forward(parameters(flat[rows]), inputs[view]) - labels[view, :, None]
                for view, rows in groups
            ]
            (gradient,) = torch.autograd.grad(torch.cat(errors, 1).square().mean(0).sum(), flat)
            with torch.no_grad():
                gradient.addcmul_(flat, decays)
                first.lerp_(gradient, 1 - _BETAS[0])
                second.lerp_(gradient.square_(), 1 - _BETAS[1])
                rate = rates * (
                    cosine_decay(step, epochs * batches.per_epoch) / (1 - _BETAS[0] ** (step + 1))
                )
                step += 1
                scale = torch.sqrt(second, out=gradient).div_((1 - _BETAS[1] ** step) ** 0.5).add_(_EPSILON)
                flat.addcmul_(torch.div(first, scale, out=scale), rate, value=-1)
        with torch.no_grad():
            latest = validation_scores(
                batches.as_labels(_forward(parameters(flat), validation)), task.val.labels
            )
            if latest.max() > scores.max():
                best = [part[latest.argmax()].cpu().numpy().copy() for part in parameters(flat)]
        scores[epoch] = latest
        progress.advance()
    return scores, best


def _selection(task: Task, scores: np.ndarray) -> dict[str, Any]:
    epoch, config = np.unravel_index(scores.argmax(), scores.shape)
    return asdict(search_space(task)[config]) | {"epoch": int(epoch) + 1, "val_srcc": float(scores.max())}


def linear(task: Task, _: Settings, progress: Progress) -> Fitted:
    batches = Batches(task)
    scores, (weight, _bias) = search(task, batches, 0, progress)
    direction = unit(weight[0])
    # SRCC picks an epoch whatever its scale, so the units come from a line through the training photos.
    slope, intercept = np.polyfit(task.train.vectors.astype(np.float64) @ direction, task.train.labels, 1)

    def predict(photos: Photos) -> Prediction:
        return Prediction(along := photos.vectors @ direction, slope * along + intercept)

    return Fitted(predict, _selection(task, scores), direction)


def mlp(task: Task, _: Settings, progress: Progress) -> Fitted:
    batches = Batches(task)
    scores, (weight, bias, output, _offset) = search(task, batches, HIDDEN, progress)
    bias = bias - weight @ batches.centre
    slope, intercept = np.polyfit(
        Head(weight, bias, "relu", output)(task.train.vectors).astype(np.float64), task.train.labels, 1
    )
    head = Head(
        weight,
        bias,
        "relu",
        (abs(slope) * output).astype(np.float32),
        float(intercept),
        task.attribute or "label",
    )
    return Fitted(
        lambda photos: Prediction(values := head(photos.vectors), values), _selection(task, scores), head=head
    )
