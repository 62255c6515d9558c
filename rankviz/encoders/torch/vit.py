"""CLIP's image transformer, straight from the checkpoint.

Importing open_clip and building its model take longer than a GPU needs for thousands of photos.
"""

from collections.abc import Mapping
from typing import Any

import torch
from safetensors import safe_open
from torch.nn import functional

from rankviz.encoders.hub import checkpoint_file
from rankviz.encoders.specs import ClipCheckpoint
from rankviz.encoders.torch.tower import TorchTower
from rankviz.encoders.towers import Network, centre_square


class _Weights(torch.nn.Module):
    """Holds the tensors whose names start with `prefix`, by the rest of their names."""

    def __init__(self, tensors: Mapping[str, Any], prefix: str) -> None:
        super().__init__()
        for name, tensor in tensors.items():
            if name.startswith(prefix) and not (rest := name.removeprefix(prefix)).startswith("transformer"):
                self.register_buffer(rest.replace(".", "_"), tensor)

    def _of(self, layer: str) -> tuple[Any, Any]:
        return getattr(self, f"{layer}_weight"), getattr(self, f"{layer}_bias")

    def linear(self, x: Any, layer: str) -> Any:
        return functional.linear(x, *self._of(layer))

    def norm(self, x: Any, layer: str) -> Any:
        return functional.layer_norm(x, x.shape[-1:], *self._of(layer))


class _Block(_Weights):
    def __init__(self, tensors: Mapping[str, Any], number: int, head_width: int) -> None:
        super().__init__(tensors, f"transformer.resblocks.{number}.")
        self._head_width = head_width

    def forward(self, x: Any) -> Any:
        qkv = self.linear(self.norm(x, "ln_1"), "attn_in_proj").unflatten(2, (3, -1, self._head_width))
        attended = functional.scaled_dot_product_attention(*qkv.permute(2, 0, 3, 1, 4))
        x = x + self.linear(attended.transpose(1, 2).flatten(2), "attn_out_proj")
        hidden = self.linear(self.norm(x, "ln_2"), "mlp_c_fc")
        return x + self.linear(hidden * torch.sigmoid(1.702 * hidden), "mlp_c_proj")


class Vit(_Weights):
    def __init__(self, checkpoint: ClipCheckpoint) -> None:
        with safe_open(checkpoint_file(checkpoint, checkpoint.weights), "pt") as stored:
            names = [name for name in stored.keys() if name.startswith("visual.")]  # noqa: SIM118
            tensors = {name.removeprefix("visual."): stored.get_tensor(name) for name in names}
        super().__init__(tensors, "")
        self._patch, self._pooled = checkpoint.patch, checkpoint.pooled_token
        depth = sum(name.endswith("ln_1.bias") for name in tensors)
        self.blocks = torch.nn.Sequential(*(_Block(tensors, n, checkpoint.head_width) for n in range(depth)))

    def forward(self, pixels: Any) -> Any:
        # A product rather than a convolution, for which cuDNN would have to be loaded.
        squares = pixels.unfold(2, self._patch, self._patch).unfold(3, self._patch, self._patch)
        x = squares.permute(0, 2, 3, 1, 4, 5).flatten(3).flatten(1, 2) @ self.conv1_weight.flatten(1).T
        x = torch.cat([self.class_embedding.expand(len(x), 1, -1), x], 1) + self.positional_embedding
        return self.norm(self.blocks(self.norm(x, "ln_pre"))[:, self._pooled], "ln_post") @ self.proj


def vit_tower(checkpoint: ClipCheckpoint, half: bool) -> TorchTower:
    vit = Vit(checkpoint)
    network = Network(
        vit, lambda image: centre_square(image, checkpoint.side), checkpoint.mean, checkpoint.std
    )
    return TorchTower(network, half, [vit.blocks[number - 1] for number in checkpoint.middle_blocks])
