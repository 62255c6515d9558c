"""Linear and MLP probes on frozen embeddings. All configurations of a search train together."""

import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
import torch

from rankviz.axes.head import Head
from rankviz.encoders.base import unit
from rankviz.encoders.devices import best_device
from rankviz.evaluation.methods.settings import ProbeSettings
from rankviz.evaluation.metrics import validation_scores
from rankviz.evaluation.task import Fitted, Photos, Prediction, Task
from rankviz.jobs import Progress

EPOCHS = {"paper": 100, "quick": 40}
BATCH = 128
HIDDEN = 128
_NOTE = "Probes train on centred vectors and standardised labels; a line then gives their units."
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


def _epochs(
    task: Task, batches: Batches, hidden: int, configs: list[Config], progress: Progress
) -> Iterator[list[Any]]:
    """Adam on every configuration at once. Yields their parameters after each epoch."""
    epochs, device = EPOCHS[task.budget], best_device()
    start = initial_parameters(task.train.vectors.shape[1], hidden, task.seed)
    # A row a configuration, so that a step is a few operations on one matrix.
    flat = torch.cat([part.flatten() for part in start]).repeat(len(configs), 1).to(device).requires_grad_()
    first, second = torch.zeros_like(flat), torch.zeros_like(flat)
    rates = torch.tensor([[config.learning_rate] for config in configs], device=device)
    decays = torch.tensor([[config.weight_decay] for config in configs], device=device)
    unflipped = sum(not config.flip for config in configs)
    groups = [
        (view, rows) for view, rows in enumerate((slice(unflipped), slice(unflipped, None))) if configs[rows]
    ]

    def parameters(rows: Any) -> list[Any]:
        parts = rows.split([part.numel() for part in start], 1)
        return [part.reshape(len(rows), *like.shape) for part, like in zip(parts, start, strict=True)]

    for epoch in range(epochs):
        for step, (inputs, labels) in enumerate(batches.of_epoch(epoch), epoch * batches.per_epoch):
            errors = [
                _forward(parameters(flat[rows]), inputs[view]) - labels[view, :, None]
                for view, rows in groups
            ]
            (gradient,) = torch.autograd.grad(torch.cat(errors, 1).square().mean(0).sum(), flat)
            first_bias, second_bias = (1 - beta ** (step + 1) for beta in _BETAS)
            with torch.no_grad():
                gradient.addcmul_(flat, decays)
                first.lerp_(gradient, 1 - _BETAS[0])
                second.lerp_(gradient.square_(), 1 - _BETAS[1])
                rate = rates * (cosine_decay(step, epochs * batches.per_epoch) / first_bias)
                scale = torch.sqrt(second, out=gradient).div_(second_bias**0.5).add_(_EPSILON)
                flat.addcmul_(torch.div(first, scale, out=scale), rate, value=-1)
        progress.advance()
        yield parameters(flat.detach())


def _of_config(parameters: list[Any], config: int) -> list[np.ndarray]:
    return [part[config].cpu().numpy().copy() for part in parameters]


def search(
    task: Task, batches: Batches, hidden: int, progress: Progress
) -> tuple[np.ndarray, list[np.ndarray]]:
    """Validation SRCC by (epoch, configuration), and the parameters at its first maximum."""
    configs, validation, best = search_space(task), batches.inputs(task.val.vectors), []
    scores = np.full((EPOCHS[task.budget], len(configs)), -np.inf)
    for epoch, parameters in enumerate(_epochs(task, batches, hidden, configs, progress)):
        latest = validation_scores(batches.as_labels(_forward(parameters, validation)), task.val.labels)
        if latest.max() > scores.max():
            best = _of_config(parameters, int(latest.argmax()))
        scores[epoch] = latest
    return scores, best


def _chosen(
    task: Task, settings: ProbeSettings, hidden: int, progress: Progress
) -> tuple[list[np.ndarray], dict[str, Any], str]:
    """The best parameters for uncentred vectors, what was chosen, and a note on how."""
    splits, note = [task, *task.rotations()][: settings.validation_splits], _NOTE
    progress.begin("Training", EPOCHS[task.budget] * len(splits), "epochs")
    searches = [search(split, Batches(split), hidden, progress) for split in splits]
    scores, parameters, batches = (
        np.mean([scores for scores, _ in searches], 0),
        searches[0][1],
        Batches(task),
    )
    epoch, number = map(int, np.unravel_index(scores.argmax(), scores.shape))
    config = search_space(task)[number]
    if len(splits) > 1:
        note += f" {len(splits)} small validation sets chose together, and the choice was trained on all."
        batches = Batches(whole := replace(task, train=task.train + task.val))
        parameters = _of_config(
            next(islice(_epochs(whole, batches, hidden, [config], progress.quiet()), epoch, None)), 0
        )
    parameters[1] = parameters[1] - parameters[0] @ batches.centre
    return parameters, asdict(config) | {"epoch": epoch + 1, "val_srcc": float(scores.max())}, note


def _units(scores: np.ndarray, labels: np.ndarray) -> tuple[float, float]:
    """SRCC picks an epoch whatever its scale, so the units come from a line through the training photos."""
    slope = abs(float(np.polyfit(scores.astype(np.float64), labels, 1)[0]))
    return slope, float(labels.mean() - slope * scores.mean())


def linear(task: Task, settings: ProbeSettings, progress: Progress) -> Fitted:
    (weight, _), selection, note = _chosen(task, settings, 0, progress)
    direction = unit(weight[0])
    slope, intercept = _units(task.train.vectors @ direction, task.train.labels)

    def predict(photos: Photos) -> Prediction:
        return Prediction(along := photos.vectors @ direction, slope * along + intercept)

    return Fitted(predict, selection, direction, note=note)


def mlp(task: Task, settings: ProbeSettings, progress: Progress) -> Fitted:
    (weight, bias, output, _), selection, note = _chosen(task, settings, HIDDEN, progress)
    slope, intercept = _units(Head(weight, bias, "relu", output)(task.train.vectors), task.train.labels)
    head = Head(weight, bias, "relu", slope * output, intercept, task.attribute or "label")

    def predict(photos: Photos) -> Prediction:
        return Prediction(values := head(photos.vectors), values)

    return Fitted(predict, selection, head=head, note=note)
