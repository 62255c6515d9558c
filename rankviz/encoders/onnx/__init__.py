"""A CLIP checkpoint's image side on ONNX Runtime, in float32 or in integers, without torch."""
