"""The two shortcuts in training, beside the usual way: python benchmarks/training.py DATA_FOLDER"""

import sys
import time
from pathlib import Path

import numpy as np
import torch
from harness import median_seconds

from rankviz import Progress
from rankviz.encoders import load_encoder
from rankviz.evaluation.methods import probes
from rankviz.evaluation.methods.soft_prompts import SoftPrompts
from rankviz.evaluation.task import Labelled, Task

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from plain_loop import plain_search


def linear_search(data):
    stored = np.load(data / "reference" / "utkface.npz")
    vectors, rows = stored["embedding"].astype(np.float32), np.flatnonzero(stored["split"] == "train")
    photos = Labelled(stored["path"].tolist(), vectors, stored["label"].astype(float), vectors)
    rows = np.random.default_rng(0).permutation(rows)
    task = Task(photos.subset(rows[300:]), photos.subset(rows[:300]), None, Path(), "paper")
    together = median_seconds(lambda: probes.search(task, probes.Batches(task), 0, Progress()), 3)
    scores, best = probes.search(task, probes.Batches(task), 0, Progress())
    start = time.perf_counter()
    plain_scores, plain_best = plain_search(task, 0)
    plain = time.perf_counter() - start
    print(f"30 linear probes: together {together:.2f} s, in turn {plain:.2f} s ({plain / together:.1f}x)")
    print(f"  same choice: {scores.argmax() == plain_scores.argmax()}", end=", ")
    print(f"weights within {np.abs(best[0] - plain_best[0]).max():.1e}")


def prompt_step(ranks=40):
    text = SoftPrompts(load_encoder())
    tower, context = text.tower, text.words("age estimation: the age of the person is").requires_grad_()
    tokens = (0.02 * torch.randn(ranks, 1, text.width, device=context.device)).requires_grad_()

    def padded():
        prompts = torch.stack([torch.cat([text.start, context, token, text.ending]) for token in tokens])
        x = torch.nn.functional.pad(prompts, (0, 0, 0, 77 - prompts.shape[1])) + tower.positional_embedding
        x = tower.ln_final(tower.transformer(x, attn_mask=tower.attn_mask))
        return x[:, prompts.shape[1] - 1] @ tower.text_projection

    def step(forward):
        prototypes = forward()
        return prototypes, *torch.autograd.grad(prototypes.square().mean(), (context, tokens))

    ours, usual = (median_seconds(lambda f=f: step(f)) for f in (lambda: text(context, tokens), padded))
    pairs = zip(step(lambda: text(context, tokens)), step(padded), strict=True)
    worst = max(float(((a - b).abs().max() / b.abs().max()).detach()) for a, b in pairs)
    print(f"A step on {ranks} prompts: {ours:.3f} s, padded to 77 tokens {usual:.3f} s ({usual / ours:.1f}x)")
    print(f"  outputs and gradients within {worst:.1e} of their size")


if __name__ == "__main__":
    linear_search(Path(sys.argv[1]))
    prompt_step()
