"""The image tower as published, in float32. It is built at each start, over the mapped weights."""

from rankviz.encoders.hub import checkpoint_file
from rankviz.encoders.onnx.tower import OnnxTower
from rankviz.encoders.onnx.vit_graph import FloatLayers, build_tower
from rankviz.encoders.specs import ClipCheckpoint
from rankviz.encoders.weights import map_weights
from rankviz.onnx_models.graph import Graph


def float_tower(checkpoint: ClipCheckpoint, with_layer_inputs: bool = False) -> tuple[OnnxTower, list[str]]:
    """The tower and its linear layers' names. To calibrate them, their inputs can follow its own outputs."""
    layers, weights = FloatLayers(Graph()), map_weights(checkpoint_file(checkpoint, checkpoint.weights))
    outputs = [
        *build_tower(checkpoint, weights, layers),
        *(layers.inputs.values() if with_layer_inputs else ()),
    ]
    constants = layers.graph.large_constants
    return OnnxTower(checkpoint, layers.graph.serialise(outputs, constants), constants), list(layers.inputs)
