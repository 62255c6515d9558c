"""Learned prompts through CLIP's frozen text tower."""

from collections.abc import Sequence
from typing import Any

import torch

from rankviz.encoders import Encoder
from rankviz.encoders.clip import ClipEncoder
from rankviz.encoders.devices import best_device
from rankviz.errors import RankvizError


class SoftPrompts:
    """A prompt is the start token, a shared context, a rank's own tokens, "." and the end token."""

    def __init__(self, encoder: Encoder) -> None:
        if not isinstance(encoder, ClipEncoder):
            raise RankvizError(f"{encoder.name} has no text tower. Use a CLIP encoder for prompt methods.")
        model, _ = encoder.model()
        model.visual = None
        self.model, self._tokenizer = model.to(best_device()).requires_grad_(False), encoder.tokenizer()
        self.tower = getattr(model, "text", model)
        if getattr(self.tower, "attn_mask", None) is None or not hasattr(self._tokenizer, "sot_token_id"):
            raise RankvizError(
                f"Soft prompts need a causal text tower like CLIP's, which {encoder.name} lacks."
            )
        self.scale = float(model.logit_scale.exp())
        self.width = self.tower.token_embedding.embedding_dim
        self.start = self._embedded([self._tokenizer.sot_token_id])
        self.ending = self._embedded([*self._tokenizer.encode("."), self._tokenizer.eot_token_id])

    def _embedded(self, tokens: list[int]) -> Any:
        return self.tower.token_embedding(torch.tensor(tokens, dtype=torch.long, device=best_device()))

    def words(self, text: str) -> Any:
        return self._embedded(self._tokenizer.encode(text))

    def __call__(self, context: Any, ranks: Sequence[Any]) -> Any:
        """(tokens, width) of context and of each rank → (ranks, d).

        Under the causal mask the context does not depend on what follows it, and nothing depends on padding.
        So all prompts run as one sequence, the context once, with each rank masked from the others.
        """
        pieces = [torch.cat([self.start, context]), *(torch.cat([rank, self.ending]) for rank in ranks)]
        lengths = torch.tensor([len(piece) for piece in pieces])
        piece_of = torch.repeat_interleave(lengths)
        index, ends = torch.arange(len(piece_of)), lengths.cumsum(0)
        position = index - (ends - lengths)[piece_of] + lengths[0] * (piece_of > 0)
        if position.max() >= len(self.tower.positional_embedding):
            raise RankvizError("The context is too long for CLIP. Keep it under about 50 words.")
        sees = (index <= index[:, None]) & ((piece_of == 0) | (piece_of == piece_of[:, None]))
        mask = torch.where(sees, 0.0, -torch.inf).to(context.device)
        x = torch.cat(pieces) + self.tower.positional_embedding[position]
        x = self.tower.ln_final(self.tower.transformer(x[None], attn_mask=mask)[0, ends[1:] - 1])
        projection = self.tower.text_projection
        return projection(x) if callable(projection) else x @ projection
