"""`policy.onnx`: the whole policy as one ONNX graph, and making, checking and running it."""
