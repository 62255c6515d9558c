"""What rankviz knows about particular models."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CutOffs:
    """How alike two vectors must be. The first three are the cut-off at strictness 0 and at 100."""

    text: tuple[float, float]  # by how much words must fit a photo better than "a photo" does
    face_text: tuple[float, float]  # the same for a face
    example: tuple[float, float]  # cosine to an example photo
    duplicate: float  # cosine between copies of one photo
    bursts: tuple[tuple[float, float], ...]  # at most these seconds apart, and at least this cosine


CLIP_CUT_OFFS = CutOffs(
    text=(-0.03, 0.07),
    face_text=(-0.04, 0.06),
    example=(0.55, 0.95),
    duplicate=0.96,
    bursts=((2, 0.85), (30, 0.92)),
)
