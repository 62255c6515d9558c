"""The MTCNN face detector (Zhang et al. 2016), with facenet-pytorch's weights, on ONNX Runtime."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from rankviz.errors import again_after_repair
from rankviz.onnx_models.stream import Stream
from rankviz.writing import write_whole

_NETWORKS = ("PNet", "RNet", "ONet")
_WINDOW, _PYRAMID_STEP = 12, 0.709
_MOST_CANDIDATES = 400
_CHANNEL_BLOCK = 16


class Effort(NamedTuple):
    least_odds: tuple[float, float, float]  # the log odds that each of the three networks must give
    most: tuple[int, int] = (_MOST_CANDIDATES, _MOST_CANDIDATES)  # boxes for the second and the third


@again_after_repair
def _network(name: str, cache: Path) -> Stream:
    file = cache / "models" / f"mtcnn-3-{name}.onnx"
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        write_whole(file, _converted(name))
    return Stream(file, fuse=True)


class Mtcnn:
    def __init__(self, cache: Path) -> None:
        self._propose, self._refine, self._output = (_network(name, cache) for name in _NETWORKS)

    def detect(
        self, photo: Image.Image, smallest: float, effort: Effort
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """In pixels: (faces, 4) left, top, right, bottom; (faces, 5, 2) eyes, nose and mouth corners.

        Then the log odds of each.
        """
        least, most = effort
        boxes = self._proposals(photo, smallest, least[0])[: most[0]]
        boxes, confidence, shifts = _judge(self._refine, photo, boxes, 24, least[1])
        kept = suppress(boxes, confidence, 0.7)[: most[1]]
        boxes, confidence, shifts = _judge(self._output, photo, _shifted(boxes, shifts)[kept], 48, least[2])
        shares = shifts[:, 4:].reshape(len(boxes), 2, 5).transpose(0, 2, 1)
        landmarks = boxes[:, None, :2] + shares * (boxes[:, None, 2:] - boxes[:, None, :2])
        boxes = _shifted(boxes, shifts)
        kept = suppress(boxes, confidence, 0.7, of_smaller=True)
        return boxes[kept], landmarks[kept], confidence[kept]

    def odds(self, squares: np.ndarray) -> np.ndarray:
        """For (n, 48, 48, 3) bytes, the last network's log odds of an upright face."""
        return self._output.run(np.ascontiguousarray(squares))[0][:, 0]

    def _proposals(self, photo: Image.Image, smallest: float, least: float) -> np.ndarray:
        """Slide a 12-pixel window over ever smaller copies of the photo."""
        found = [np.empty((0, 9))]
        scale, level = _WINDOW / smallest, photo
        while scale * min(photo.size) >= _WINDOW:
            size = int(photo.width * scale + 1), int(photo.height * scale + 1)
            level = level.resize(size, Image.Resampling.BILINEAR)
            outputs = self._propose.run(np.asarray(level)[None])[0][0]
            y, x = np.nonzero(outputs[0] >= least)
            boxes = np.stack([2 * x, 2 * y, 2 * x + _WINDOW, 2 * y + _WINDOW], 1) / scale
            rows = np.column_stack([boxes, outputs[:, y, x].T])
            found.append(rows[suppress(boxes, rows[:, 4], 0.5)])
            scale *= _PYRAMID_STEP
        rows = np.concatenate(found)
        rows = rows[suppress(rows[:, :4], rows[:, 4], 0.7)]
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
    (outputs,) = network.run(np.frombuffer(b"".join(crops), np.uint8).reshape(-1, side, side, 3))
    faces = outputs[:, 0] >= least
    return boxes[visible][faces], outputs[faces, 0], outputs[faces, 1:]


def _shifted(boxes: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    return boxes + shifts[:, :4] * np.tile(boxes[:, 2:] - boxes[:, :2], 2)


def suppress(
    boxes: np.ndarray, confidence: np.ndarray, most_overlap: float, of_smaller: bool = False
) -> list[int]:
    """Rows of the boxes that no surer box overlaps too much, the surest first."""
    if len(boxes) < 2:
        return list(range(len(boxes)))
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
    """(n, height, width, 3) bytes → the log odds of a face, and four corrections to the box.

    After those, the last network gives the five landmarks' x and then their y.
    """
    from facenet_pytorch.models import mtcnn

    from rankviz.onnx_models.graph import Graph

    graph, flat = Graph(), False
    heads: list[list[np.ndarray]] = []
    x = graph.as_float(graph.add("Transpose", "pixels", perm=[0, 3, 1, 2]))
    x = graph.add("Mul", graph.add("Sub", x, np.array(127.5)), np.array(1 / 128))
    for label, layer in getattr(mtcnn, name)().named_children():
        arrays = [parameter.detach().numpy() for parameter in layer.parameters()]
        match type(layer).__name__:
            case "Conv2d" | "Linear" if "_" in label:
                heads.append(arrays if heads else [array[1:] - array[:1] for array in arrays])
            case "Conv2d":
                x = graph.add("Conv", x, _padded(arrays[0], 1 if label == "conv1" else 2), _padded(arrays[1]))
            case "Linear":
                x, flat = graph.add("Flatten", graph.add("Transpose", x, perm=[0, 3, 2, 1])), True
                x = graph.add("Gemm", x, *arrays, transB=1)
            case "PReLU" if flat:
                x = graph.add("PRelu", x, arrays[0])
            case "PReLU":
                # The runtime's own PRelu is not vectorised, and would take over half of the time.
                slopes = _padded(arrays[0])[:, None, None, None]
                rising = graph.add("Conv", graph.add("Relu", x), 1 - slopes, group=len(slopes))
                x = graph.add("Add", graph.add("Conv", x, slopes, group=len(slopes)), rising)
            case "MaxPool2d":
                kernel, strides = [layer.kernel_size] * 2, [layer.stride] * 2
                x = graph.add("MaxPool", x, kernel_shape=kernel, strides=strides, ceil_mode=1)
    head = map(np.concatenate, zip(*heads, strict=True))
    return graph.serialise([graph.add("Gemm", x, *head, transB=1) if flat else graph.add("Conv", x, *head)])


def _padded(array: np.ndarray, axes: int = 1) -> np.ndarray:
    """With idle channels up to a whole block, so that the runtime keeps one layout from end to end."""
    return np.pad(array, [(0, -n % _CHANNEL_BLOCK * (axis < axes)) for axis, n in enumerate(array.shape)])
