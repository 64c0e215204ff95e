"""A bot that fails unless BLAS, torch and onnxruntime each compute in one thread."""

import threading
from pathlib import Path

import numpy as np
import onnx.parser
import onnxruntime
import torch

MODEL = """
<ir_version: 9, opset_import: ["" : 17]>
relu (float[1] x) => (float[1] y) { y = Relu(x) }
"""


def native_threads():
    return len(list(Path("/proc/self/task").iterdir())) - threading.active_count()


class ThreadCounter:
    def __init__(self):
        self.session = onnxruntime.InferenceSession(
            onnx.parser.parse_model(MODEL).SerializeToString()
        )
        np.ones((500, 500)) @ np.ones((500, 500))
        torch.ones(500, 500) @ torch.ones(500, 500)
        assert torch.get_num_threads() == 1
        assert native_threads() <= 1  # Importing onnxruntime starts one that computes nothing.

    def choose(self, view):
        return view["legal"][0]
