"""Write small ONNX graphs and run them, so that indexing on a CPU never waits for torch to import."""
