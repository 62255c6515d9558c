"""The known data sets. To add one, write a function that reads its folder into Rows, and add a row here."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from rankviz.evaluation.datasets import faces, scenes
from rankviz.evaluation.datasets.dataset import Rows
from rankviz.evaluation.datasets.label_files import read_labels

_SPLIT_FILES = "examples/ of https://github.com/uynaes/RankingAwareCLIP"


@dataclass(frozen=True)
class Source:
    title: str
    attribute: str
    where: str  # completes "Get it from …"
    layout: str  # completes "The folder should hold …"
    read: Callable[[Path], Rows]
    markers: tuple[str, ...] = ()  # patterns that tell its top folder, the surest first
    published_sizes: tuple[int, int] | None = None  # train with validation, and test
    long_side: int = 0  # pixels that the larger originals reach, to notice a reduced copy
    flip_sign: int = 1
    takes_lists: bool = False


def _shanghaitech(part: str, published_sizes: tuple[int, int]) -> Source:
    return Source(
        f"ShanghaiTech-{part}",
        "crowd",
        "https://github.com/desenzhou/ShanghaiTechDataset",
        f"part_{part} or part_{part}_final, with train_data and test_data, each with images and ground_truth",
        partial(scenes.read_shanghaitech, part=part),
        (f"part_{part}*/train_data",),
        published_sizes,
        long_side=800,
    )


def _biwi(angle: str, flip_sign: int) -> Source:
    return Source(
        f"BIWI {angle}",
        angle,
        "ETH Zurich's Computer Vision Lab (Biwi Kinect Head Pose Database)",
        "the sequences 01 to 24, each with frame_NNNNN_rgb.png and frame_NNNNN_pose.txt",
        partial(faces.read_biwi, angle=angle),
        ("[0-9][0-9]/frame_*_pose.txt",),
        (10_493, 4_531),
        long_side=640,
        flip_sign=flip_sign,
    )


DATASETS: dict[str, Source] = {
    "utkface": Source(
        "UTKFace",
        "age",
        "https://susanqq.github.io/UTKFace/, and the two lists from "
        "https://github.com/Raschka-research-group/coral-cnn",
        "the aligned and cropped faces, named AGE_GENDER_RACE_TIME.jpg.chip.jpg, "
        "and for the paper's split utk_train.csv and utk_test.csv",
        faces.read_utkface,
        ("utk_train.csv", "[0-9]*_[0-9]_[0-9]_201[0-9]*.jpg"),
        (13_146, 3_287),
    ),
    "adience": Source(
        "Adience",
        "age",
        "the Open University of Israel (OUI-Adience Face Image Project)",
        "fold_0_data.txt to fold_4_data.txt, and aligned/USER/landmark_aligned_face.*.jpg",
        faces.read_adience,
        ("fold_0_data.txt",),
    ),
    "ucf-qnrf": Source(
        "UCF-QNRF",
        "crowd",
        "https://www.crcv.ucf.edu/data/ucf-qnrf/",
        "Train and Test, each with img_NNNN.jpg and img_NNNN_ann.mat",
        scenes.read_qnrf,
        ("Train/img_*_ann.mat",),
        (1_201, 334),
        long_side=1024,
    ),
    "shanghaitech-a": _shanghaitech("A", (300, 182)),
    "shanghaitech-b": _shanghaitech("B", (400, 316)),
    "biwi-pitch": _biwi("pitch", flip_sign=1),
    "biwi-yaw": _biwi("yaw", flip_sign=-1),
    "biwi-roll": _biwi("roll", flip_sign=-1),
    "ava": Source(
        "AVA",
        "aesthetics",
        f"its authors' release (Murray, Marchesotti and Perronnin 2012), and the split from {_SPLIT_FILES}",
        "AVA.txt, the photos as ID.jpg in any folder under it, and for the paper's split AVA-split.json",
        scenes.read_ava,
        ("AVA.txt",),
        (230_686, 4_692),
        long_side=600,
    ),
    "koniq-10k": Source(
        "KonIQ-10k",
        "aesthetics",
        "the University of Konstanz (KonIQ-10k IQA database)",
        f"{scenes.KONIQ_TABLE}, and the photos in any folder under it",
        scenes.read_koniq,
        (scenes.KONIQ_TABLE,),
        (8_058, 2_015),
        long_side=512,
    ),
    "hci": Source(
        "HCI",
        "recency",
        "Carnegie Mellon University (Dating Historical Color Images, Palermo, Hays and Efros 2012), "
        f"and the split from {_SPLIT_FILES}",
        "decade_database with the folders 1930s to 1970s, and for the paper's split HCI-split.json",
        scenes.read_hci,
        ("data/imgs/decade_database/1930s", "decade_database/1930s", "1930s/decade_*"),
        (1_060, 265),
    ),
    "morph-ii": Source(
        "MORPH II",
        "age",
        "the University of North Carolina Wilmington, under licence",
        "photos named like 000001_00F32.jpg, and for the paper's split OrdinalCLIP's train.txt and test.txt",
        faces.read_morph,
        ("[0-9]*_[0-9]*[mf][0-9][0-9].jpg",),
        takes_lists=True,
    ),
    "image-aesthetics": Source(
        "Image Aesthetics",
        "aesthetics",
        "http://www.di.unito.it/~schifane/dataset/beauty-icwsm15/, and the photos from Flickr by their ids",
        f"{scenes.BEAUTY_TABLE} and the photos as ID.jpg in any folder under it, "
        "or OrdinalCLIP's train.txt and test.txt",
        scenes.read_image_aesthetics,
        (scenes.BEAUTY_TABLE,),
        takes_lists=True,
    ),
    "sample": Source(
        "Sample album",
        "sharpness",
        "rankviz itself, which writes it on first use",
        "sharpness.csv and the photos it names",
        lambda folder: read_labels(folder / "sharpness.csv"),
    ),
}
