"""Exports: a network as one ONNX graph with a JavaScript module, and playing them from Python."""
