"""CLIP's image transformer as an ONNX graph, built from the open_clip checkpoint without torch."""

from collections.abc import Callable, Mapping

import numpy as np

from rankviz.encoders.specs import ClipCheckpoint
from rankviz.onnx_models.graph import Graph

Weights = Mapping[str, np.ndarray]


class FloatLayers:
    """The linear layers as published. A subclass may compute them another way."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.inputs: dict[str, str] = {}  # by layer, for calibration

    def patches(self, weight: np.ndarray, bias: np.ndarray) -> str:
        """Of pixels less 128, as (photos, patches, outputs)."""
        pixels = self.graph.add("Sub", self.graph.as_float("pixels"), np.array(128.0))
        return self.graph.add("Add", self.graph.add("MatMul", pixels, weight.T), bias)

    def feed(
        self, layer: str, x: str, weight: np.ndarray, norm: tuple[np.ndarray, np.ndarray] | None
    ) -> "Linear":
        """Prepares (rows, inputs) for the layer with this (outputs, inputs) weight."""
        x = self.inputs[layer] = self.graph.norm(x, *norm) if norm else x
        return lambda part, bias: self.graph.add("Gemm", x, weight[part], bias[part], transB=1)


Linear = Callable[[slice, np.ndarray], str]  # which outputs, and the bias of all → (rows, those outputs)


def build_tower(checkpoint: ClipCheckpoint, weights: Weights, layers: FloatLayers) -> list[str]:
    """(photos, patches, patch · patch · 3) bytes → the names of the embedding and the middle layers."""
    graph = layers.graph
    visual = {
        name.removeprefix("visual."): array for name, array in weights.items() if name.startswith("visual.")
    }
    tokens, width = visual["positional_embedding"].shape

    def norm_of(name: str) -> tuple[np.ndarray, np.ndarray]:
        return visual[name + ".weight"], visual[name + ".bias"]

    def linear(name: str, x: str, norm: str = "") -> str:
        feed = layers.feed(name, x, visual[name + ".weight"], norm_of(norm) if norm else None)
        return feed(slice(None), visual[name + ".bias"])

    def pooled(x: str) -> str:
        return graph.add(
            "Gather", graph.reshape(x, -1, tokens, width), np.array(checkpoint.pooled_token), axis=1
        )

    # The pixels' standardisation is folded into the patch embedding.
    mean, std = np.array([checkpoint.mean, checkpoint.std], np.float32)
    kernel = visual["conv1.weight"].transpose(0, 2, 3, 1) / (255 * std)
    x = layers.patches(kernel.reshape(width, -1), (kernel * (128 - 255 * mean)).sum(axis=(1, 2, 3)))
    positions = visual["positional_embedding"].copy()
    positions[0] += visual["class_embedding"]
    x = graph.add("Add", graph.add("Pad", x, np.array([0, 1, 0, 0, 0, 0])), positions)
    x = graph.norm(graph.reshape(x, -1, width), *norm_of("ln_pre"))

    blocks, means = sum(name.endswith("ln_1.bias") for name in visual), []
    for block in range(blocks):
        name = f"transformer.resblocks.{block}."
        feed = layers.feed(
            name + "attn.in_proj", x, visual[name + "attn.in_proj_weight"], norm_of(name + "ln_1")
        )
        thirds = (slice(start, start + width) for start in range(0, 3 * width, width))
        qkv = [
            graph.reshape(feed(third, visual[name + "attn.in_proj_bias"]), -1, tokens, width)
            for third in thirds
        ]
        attended = graph.reshape(
            graph.add("MultiHeadAttention", *qkv, num_heads=width // checkpoint.head_width), -1, width
        )
        if block == blocks - 1:  # only one token is read at the end
            x, attended = pooled(x), pooled(attended)
        x = graph.add("Add", x, linear(name + "attn.out_proj", attended))
        hidden = graph.add("QuickGelu", linear(name + "mlp.c_fc", x, norm=name + "ln_2"), alpha=1.702)
        x = graph.add("Add", x, linear(name + "mlp.c_proj", hidden))
        if block + 1 in checkpoint.middle_blocks:
            means.append(
                graph.add("MatMul", np.full(tokens, 1 / tokens), graph.reshape(x, -1, tokens, width))
            )
    embedding = graph.add("MatMul", graph.norm(x, *norm_of("ln_post")), visual["proj"])
    return [embedding, graph.add("Concat", *means, axis=1)]
