"""The MTCNN face detector (Zhang et al. 2016), with facenet-pytorch's weights, on ONNX Runtime."""

from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from rankviz.errors import again_after_repair
from rankviz.onnx_models.stream import Stream
from rankviz.writing import write_whole

_NETWORKS = ("PNet", "RNet", "ONet")
_WINDOW, _PYRAMID_STEP = 12, 0.709
_MOST_CANDIDATES = 400


@again_after_repair
def _network(name: str, cache: Path) -> Stream:
    file = cache / "models" / f"mtcnn-2-{name}.onnx"
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        write_whole(file, _converted(name))
    return Stream(file, fuse=True)


class Mtcnn:
    def __init__(self, cache: Path) -> None:
        self._propose, self._refine, self._output = (_network(name, cache) for name in _NETWORKS)

    def detect(
        self, photo: Image.Image, smallest: int, least_confidence: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """In pixels: (faces, 4) left, top, right, bottom; (faces, 5, 2) eyes, nose and mouth corners."""
        boxes = self._proposals(photo, smallest)
        boxes, confidence, shifts = _judge(self._refine, photo, boxes, 24, 0.7)
        kept = _suppress(boxes, confidence, 0.7)
        boxes, confidence, shifts = _judge(
            self._output, photo, _shifted(boxes, shifts[:, :4])[kept], 48, least_confidence
        )
        shares = shifts[:, 4:].reshape(len(boxes), 2, 5).transpose(0, 2, 1)
        landmarks = boxes[:, None, :2] + shares * (boxes[:, None, 2:] - boxes[:, None, :2])
        boxes = _shifted(boxes, shifts[:, :4])
        kept = _suppress(boxes, confidence, 0.7, of_smaller=True)
        return boxes[kept], landmarks[kept]

    def _proposals(self, photo: Image.Image, smallest: int) -> np.ndarray:
        """Slide a 12-pixel window over ever smaller copies of the photo."""
        found = [np.empty((0, 9))]
        scale, level = _WINDOW / smallest, photo
        while scale * min(photo.size) >= _WINDOW:
            size = int(photo.width * scale + 1), int(photo.height * scale + 1)
            level = level.resize(size, Image.Resampling.BILINEAR)
            confidence, shifts = (output[0] for output in self._propose.run(np.asarray(level)[None]))
            y, x = np.nonzero(confidence[1] >= 0.6)
            boxes = np.stack([2 * x, 2 * y, 2 * x + _WINDOW, 2 * y + _WINDOW], 1) / scale
            rows = np.column_stack([boxes, confidence[1, y, x], shifts[:, y, x].T])
            found.append(rows[_suppress(boxes, rows[:, 4], 0.5)])
            scale *= _PYRAMID_STEP
        rows = np.concatenate(found)
        rows = rows[_suppress(rows[:, :4], rows[:, 4], 0.7)]
        return _shifted(rows[:, :4], rows[:, 5:])


def _judge(
    network: Stream, photo: Image.Image, boxes: np.ndarray, side: int, least: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The boxes, squared, that the network takes for faces, with its confidence and its corrections."""
    centre, half = (boxes[:, :2] + boxes[:, 2:]) / 2, (boxes[:, 2:] - boxes[:, :2]).max(1, keepdims=True) / 2
    boxes = np.hstack([centre - half, centre + half])
    inside = boxes.clip(0, np.tile(photo.size, 2))
    visible = (inside[:, 2:] - inside[:, :2]).min(1) >= 1
    if not visible.any():
        return boxes[:0], np.empty(0), np.empty((0, 14))
    crops = [
        photo.resize((side, side), Image.Resampling.BOX, box).tobytes() for box in inside[visible].tolist()
    ]
    confidence, shifts = network.run(np.frombuffer(b"".join(crops), np.uint8).reshape(-1, side, side, 3))
    faces = confidence[:, 1] >= least
    return boxes[visible][faces], confidence[faces, 1], shifts[faces]


def _shifted(boxes: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    return boxes + shifts * np.tile(boxes[:, 2:] - boxes[:, :2], 2)


def _suppress(
    boxes: np.ndarray, confidence: np.ndarray, most_overlap: float, of_smaller: bool = False
) -> list[int]:
    """Rows of the boxes that no surer box overlaps too much."""
    order = np.argsort(-confidence, kind="stable")[:_MOST_CANDIDATES]
    left, top, right, bottom = boxes[order].astype(np.float32).T
    width = (np.minimum.outer(right, right) - np.maximum.outer(left, left)).clip(0)
    shared = width * (np.minimum.outer(bottom, bottom) - np.maximum.outer(top, top)).clip(0)
    area = (right - left) * (bottom - top)
    whole = np.minimum.outer(area, area) if of_smaller else np.add.outer(area, area) - shared
    overlaps = shared > most_overlap * whole
    kept, covered = [], np.zeros(len(order), bool)
    for index, row in enumerate(order.tolist()):
        if not covered[index]:
            kept.append(row)
            covered |= overlaps[index]
    return kept


def _converted(name: str) -> bytes:
    """(n, height, width, 3) bytes → confidence of no face and of a face, and four corrections to the box.

    After those, the last network gives the five landmarks' x and then their y.
    """
    from facenet_pytorch.models import mtcnn

    from rankviz.onnx_models.graph import Graph

    graph, flat = Graph(), False

    def apply(layer: Any, x: str) -> str:
        arrays = [parameter.detach().numpy() for parameter in layer.parameters()]
        match type(layer).__name__:
            case "Conv2d":
                return graph.add("Conv", x, *arrays)
            case "Linear":
                return graph.add("Gemm", x, *arrays, transB=1)
            case "PReLU":
                return graph.add("PRelu", x, arrays[0] if flat else arrays[0][:, None, None])
        return graph.add(
            "MaxPool", x, kernel_shape=[layer.kernel_size] * 2, strides=[layer.stride] * 2, ceil_mode=1
        )

    x = graph.as_float(graph.add("Transpose", "pixels", perm=[0, 3, 1, 2]))
    x = graph.add("Mul", graph.add("Sub", x, np.array(127.5)), np.array(1 / 128))
    heads = []
    for label, layer in getattr(mtcnn, name)().named_children():
        if "_" not in label:
            if label.startswith("dense"):
                x, flat = graph.add("Flatten", graph.add("Transpose", x, perm=[0, 3, 2, 1])), True
            x = apply(layer, x)
        elif not label.startswith("softmax"):
            heads.append(apply(layer, x))
    return graph.serialise([graph.add("Softmax", heads[0], axis=1), graph.add("Concat", *heads[1:], axis=1)])
