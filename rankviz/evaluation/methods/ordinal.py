"""OrdinalCLIP (Li et al. 2022) and its baselines. Each learns a prototype a rank, to compare photos with."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from rankviz.axes.head import Head
from rankviz.encoders import load_encoder
from rankviz.encoders.devices import best_device
from rankviz.encoders.torch.tower import Projected, resize_for_crop, seeded
from rankviz.evaluation.methods.ranks import few_shot_rows, interpolation_weights, ranks_of, shifted_rows
from rankviz.evaluation.methods.settings import (
    CoopSettings,
    OrdinalClipSettings,
    OrdinalSettings,
    PhraseSettings,
)
from rankviz.evaluation.methods.soft_prompts import SoftPrompts
from rankviz.evaluation.methods.training import Pixels, Training, as_safetensors, train
from rankviz.evaluation.task import Fitted, Labelled, Photos, Prediction, Ranks, Task
from rankviz.jobs import Progress

CONTEXTS = {
    "age": "age estimation: the age of the person is",
    "aesthetics": "aesthetics assessment: the quality of the photo is",
    "recency": "historical dating: a photo taken in the",
    "crowd": "crowd counting: the number of people in the photo is",
}
FROZEN_STEPS = {"quick": 200, "paper": 2000}
TRAINED_EPOCHS = {"quick": 3, "paper": 50}
_RANDOM_CONTEXT, _TOKEN_SPREAD = 10, 0.02


class Prototypes(torch.nn.Module):
    """`forward` gives the (ranks, d) weight and (ranks,) bias that turn unit vectors into logits."""

    frozen_rate = 3e-3  # the learning rate beside a frozen image encoder
    contrasts_images = True

    def __init__(self, ranks: int, dimension: int) -> None:
        super().__init__()
        self.matrix = torch.nn.Parameter(torch.randn(ranks, dimension) / dimension**0.5)

    def forward(self) -> tuple[Any, Any]:
        return 100 * functional.normalize(self.matrix), self.matrix.new_zeros(len(self.matrix))


class Classifier(torch.nn.Linear):
    frozen_rate = 3e-3
    contrasts_images = False

    def __init__(self, ranks: int, dimension: int) -> None:
        super().__init__(dimension, ranks)

    def forward(self) -> tuple[Any, Any]:
        return self.weight * self.in_features**0.5, self.bias  # as if the inputs had unit variance


class PromptLearner(torch.nn.Module):
    frozen_rate = 3e-3
    contrasts_images = True

    def __init__(self, task: Task, settings: CoopSettings, mixing: np.ndarray) -> None:
        super().__init__()
        self.text = SoftPrompts(task.encoder)  # not a module, so it is neither trained nor checkpointed
        self.context = torch.nn.Parameter(_context(self.text, task, settings), settings.tune_context)
        self.bases = torch.nn.Parameter(
            _TOKEN_SPREAD * torch.randn(mixing.shape[1], self.text.width), settings.tune_ranks
        )
        self.register_buffer("mixing", torch.tensor(mixing, dtype=torch.float32))

    def forward(self) -> tuple[Any, Any]:
        prototypes = functional.normalize(
            self.text(self.context, (self.mixing @ self.bases)[:, None]).float()
        )
        return self.text.scale * prototypes, prototypes.new_zeros(len(prototypes))


def _context(text: SoftPrompts, task: Task, settings: CoopSettings | PhraseSettings) -> Any:
    if not settings.initial_context:
        return (_TOKEN_SPREAD * torch.randn(_RANDOM_CONTEXT, text.width)).to(best_device())
    usual = CONTEXTS.get(task.attribute, f"the {task.attribute or 'score'} of the photo is")
    return text.words(settings.context or usual).clone()


def ordinal_loss(logits: Any, ranks: Any, contrasts_images: bool = True) -> Any:
    """Cross-entropy over ranks, plus, for each rank in the batch, KL to the batch's images of that rank."""
    loss = functional.cross_entropy(logits, ranks)
    if not contrasts_images:
        return loss
    present = ranks.unique()
    wanted = (10.0 * (present[:, None] == ranks)).softmax(1)
    return loss + functional.kl_div(logits.T[present].log_softmax(1), wanted, reduction="batchmean")


def _ranks(task: Task, count: int | None) -> Ranks:
    return ranks_of(task.dataset, np.r_[task.train.labels, task.val.labels], count)


def _training_set(task: Task, settings: OrdinalSettings, ranks: Ranks) -> Labelled:
    photos, random = task.train, np.random.default_rng(task.seed)
    if settings.shift:
        photos = photos.subset(shifted_rows(ranks.of(photos.labels), settings.shift, random))
    if settings.shots:
        photos = photos.subset(few_shot_rows(ranks.of(photos.labels), settings.shots, random))
    return photos


def _fitted(
    weight: Any, bias: Any, task: Task, ranks: Ranks, embed: Callable[[Photos], np.ndarray]
) -> Fitted:
    weight, bias = (tensor.detach().float().cpu().numpy().copy() for tensor in (weight, bias))
    head = Head(weight, bias, "softmax", ranks.values.astype(np.float32), unit=task.attribute or "label")

    def predict(photos: Photos) -> Prediction:
        probabilities = head.hidden(embed(photos))
        return Prediction(expected := probabilities @ ranks.values, expected, probabilities)

    return Fitted(predict, head=head, ranks=ranks)


def _learn(
    task: Task, settings: OrdinalSettings, progress: Progress, build: Callable[[int, int], Any]
) -> Fitted:
    ranks, dimension = _ranks(task, settings.ranks), task.train.vectors.shape[1]
    photos, device = _training_set(task, settings, ranks), best_device()
    network = load_encoder(settings.image).network() if settings.image else None
    with seeded(task.seed):
        learner = build(len(ranks.values), dimension)
        tower = Projected(network, dimension) if network else None
    model = torch.nn.ModuleList(filter(None, [learner, tower])).to(device)
    pixels = Pixels(network, resize_for_crop(network.side)) if network else None

    def embed(some: Photos) -> np.ndarray:
        return pixels.embed(tower, some.files, progress) if pixels else some.vectors

    def loss(rows: np.ndarray, random: np.random.Generator) -> Any:
        labels = photos.labels[rows]
        if pixels and tower:
            inputs, mirrored = pixels.batch([photos.files[row] for row in rows], random)
            vectors, labels = tower(inputs), labels * np.where(mirrored, task.flip_sign, 1)
        else:
            vectors = torch.from_numpy(photos.vectors[rows]).to(device)
        logits = functional.linear(vectors, *learner()).float()
        return ordinal_loss(logits, torch.from_numpy(ranks.of(labels)).to(device), learner.contrasts_images)

    @torch.no_grad()
    def as_it_stands() -> Fitted:
        weight, bias = learner()
        return _fitted(weight, bias, task, ranks, embed)

    def validate() -> float:
        return -float(np.abs(as_it_stands().predict(task.val).scores - task.val.labels).mean())

    selection: dict[str, Any] = {}
    if tower or any(parameter.requires_grad for parameter in learner.parameters()):
        run = _schedule(task, settings, Training(model, None, len(photos), 0, 0, lambda _: 1, loss, validate))
        if pixels:
            run.prefetch = lambda rows: pixels.prefetch([photos.files[row] for row in rows])
        epoch, score = train(run, task.seed, task.checkpoints / "run.pt", progress)
        selection = {"epoch": epoch, "epochs": run.epochs, "val_mae": -score}
    histogram = np.bincount(ranks.of(photos.labels), minlength=len(ranks.values)).tolist()
    fitted = replace(as_it_stands(), selection=selection | {"photos": len(photos)}, histogram=histogram)
    if settings.shots:
        fitted.note = "With few shots, the whole validation set still chooses the epoch."
    if settings.image and settings.keep_weights is not False:
        fitted.weights = as_safetensors(tower, settings.image)
    return fitted


def _schedule(task: Task, settings: OrdinalSettings, run: Training) -> Training:
    learner, *towers = run.model
    if not towers:
        # A number of steps rather than epochs, or one shot a rank would be over before it began.
        epochs = settings.epochs or math.ceil(FROZEN_STEPS[task.budget] / math.ceil(run.photos / 256))
        return replace(
            run,
            optimiser=torch.optim.Adam(learner.parameters(), learner.frozen_rate),
            batch=256,
            epochs=epochs,
            rate_factor=lambda done: min(20 * done, 0.5 * (1 + math.cos(math.pi * done))),
            validate_every=math.ceil(epochs / 20),
        )
    # The paper's: rates fall tenfold at epoch 30 of 50 for age, and at 25 and 35 for the rest.
    is_age = task.attribute == "age"
    groups = [
        {"params": [*learner.parameters(), *towers[0].backbone.parameters()], "lr": 1e-4},
        {"params": towers[0].projection.parameters(), "lr": 1e-4 if is_age else 1e-3},
    ]
    return replace(
        run,
        optimiser=(torch.optim.RAdam if task.dataset == "morph-ii" else torch.optim.Adam)(groups),
        batch=64 if task.budget == "paper" else 16,
        epochs=settings.epochs or TRAINED_EPOCHS[task.budget],
        rate_factor=lambda done: 0.1 ** sum(done >= drop for drop in ((0.6,) if is_age else (0.5, 0.7))),
    )


def ordinalclip(task: Task, settings: OrdinalClipSettings, progress: Progress) -> Fitted:
    def build(ranks: int, _: int) -> PromptLearner:
        return PromptLearner(
            task, settings, interpolation_weights(ranks, settings.base_ranks, settings.interpolation)
        )

    return _learn(task, settings, progress, build)


def coop(task: Task, settings: CoopSettings, progress: Progress) -> Fitted:
    return _learn(task, settings, progress, lambda ranks, _: PromptLearner(task, settings, np.eye(ranks)))


def prototypes(task: Task, settings: OrdinalSettings, progress: Progress) -> Fitted:
    return _learn(task, settings, progress, Prototypes)


def classifier(task: Task, settings: OrdinalSettings, progress: Progress) -> Fitted:
    return _learn(task, settings, progress, Classifier)


def prompts(task: Task, settings: PhraseSettings, progress: Progress) -> Fitted:
    """Each rank's prompt ends in its label, written out."""
    ranks, text = _ranks(task, settings.ranks), SoftPrompts(task.encoder)
    names = [
        f"{1930 + 10 * value:.0f}s" if task.dataset == "hci" else f"{value:.4g}" for value in ranks.values
    ]
    with seeded(task.seed):
        weight = text.scale * functional.normalize(
            text(_context(text, task, settings), list(map(text.words, names)))
        )
    return _fitted(weight, torch.zeros(len(names)), task, ranks, lambda photos: photos.vectors)
