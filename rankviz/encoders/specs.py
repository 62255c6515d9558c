"""What rankviz knows about particular models, one row each. The runtimes hold no fact about any model."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CutOffs:
    """How alike two vectors must be."""

    subject: float  # standard deviations by which words must stand out in some photo, for any to be found
    example: tuple[float, float]  # cosine to an example photo, at strictness 0 and at 100
    duplicate: float  # cosine between copies of one photo
    bursts: tuple[tuple[float, float], ...]  # at most these seconds apart, and at least this cosine


CLIP_CUT_OFFS = CutOffs(
    subject=3.3,
    example=(0.55, 0.95),
    duplicate=0.96,
    bursts=((2, 0.85), (30, 0.92)),
)


@dataclass(frozen=True)
class ClipCheckpoint:
    """A CLIP vision transformer with QuickGELU, in enough detail to run it without torch.

    Asking open_clip for the same facts costs seconds of imports. Depths and widths are read from the weights.
    """

    name: str  # of its prepared files in the cache
    repository: str  # on the Hugging Face Hub
    revision: str
    weights: str  # a safetensors file, with open_clip's names
    tokenizer: str
    side: int  # of the input, in pixels
    patch: int
    head_width: int  # of one attention head, in both towers
    mean: tuple[float, float, float]  # of the pixels, from 0 to 1
    std: tuple[float, float, float]
    pooled_token: int  # the one whose output stands for the photo
    middle_blocks: tuple[int, ...]  # counted from 1; their outputs hold detail that the last one drops
    kept_in_float: tuple[str, ...]  # endings of the names of layers that the integer variant leaves alone

    @property
    def files(self) -> tuple[str, ...]:
        return self.weights, self.tokenizer


@dataclass(frozen=True)
class TextCheckpoint:
    """A DistilBERT with mean pooling and one dense layer, taught to write into an image model's space."""

    name: str
    repository: str  # on the Hugging Face Hub
    revision: str
    weights: str  # a safetensors file, with transformers' names
    projection: str  # another, of the dense layer
    tokenizer: str
    head_width: int  # of one attention head
    megabytes: int  # of the download, for messages

    @property
    def files(self) -> tuple[str, ...]:
        return self.weights, self.projection, self.tokenizer


@dataclass(frozen=True)
class ModelSpec:
    source: str = ""  # KIND:MODEL, as a user would type it
    cut_offs: CutOffs = CLIP_CUT_OFFS  # calibrated on clip-vit-b32; the others borrow them
    checkpoint: ClipCheckpoint | None = None  # with one, images run on ONNX Runtime and words in NumPy
    multilingual: TextCheckpoint | None = None  # reads the words that are not English
    stays_loaded: bool = False  # shared by every album in the process, rather than freed after use


# The rankability paper's seven. OpenAI's weights need -quickgelu: the plain names run another activation.
SPECS = {
    "clip-vit-b32": ModelSpec(
        "open_clip:ViT-B-32-quickgelu/openai",
        checkpoint=ClipCheckpoint(
            name="clip-vit-b32",
            repository="timm/vit_base_patch32_clip_224.openai",
            revision="a6f597a30f7b82c51704746581f9a4e41421e878",
            weights="open_clip_model.safetensors",
            tokenizer="tokenizer.json",
            side=224,
            patch=32,
            head_width=64,
            mean=(0.48145466, 0.4578275, 0.40821073),
            std=(0.26862954, 0.26130258, 0.27577711),
            pooled_token=0,
            middle_blocks=(2, 4, 6, 9),
            # The first two are the most sensitive to rounding; the last three see only the pooled token.
            kept_in_float=(
                ".0.attn.in_proj",
                ".0.mlp.c_fc",
                ".11.attn.out_proj",
                ".11.mlp.c_fc",
                ".11.mlp.c_proj",
            ),
        ),
        multilingual=TextCheckpoint(
            name="clip-vit-b32-multilingual",
            repository="sentence-transformers/clip-ViT-B-32-multilingual-v1",
            revision="58edf8cada9e398793dca955574a48cbb7f18be2",
            weights="model.safetensors",
            projection="2_Dense/model.safetensors",
            tokenizer="tokenizer.json",
            head_width=64,
            megabytes=539,
        ),
        stays_loaded=True,
    ),
    "clip-rn50": ModelSpec("open_clip:RN50-quickgelu/openai"),
    "clip-convnext-l": ModelSpec("open_clip:convnext_large_d_320/laion2b_s29b_b131k_ft_soup"),
    "resnet50": ModelSpec("timm:resnet50"),
    "dinov2-b14": ModelSpec("timm:vit_base_patch14_dinov2"),
    "vit-b32": ModelSpec("timm:vit_base_patch32_224"),
    "convnextv2-l": ModelSpec("timm:convnextv2_large"),
}


def spec_of(source: str) -> ModelSpec:
    """A model that has no row is run by its own library."""
    return next((spec for spec in SPECS.values() if spec.source == source), ModelSpec(source))
