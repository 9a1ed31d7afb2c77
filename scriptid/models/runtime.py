"""Run a network with ONNX Runtime: on one thread, which is what a worker has, or on a GPU."""

import os
from collections.abc import Callable

import numpy as np
import onnxruntime

from scriptid.errors import ScriptidError, UsageError

Network = Callable[[np.ndarray], list[np.ndarray]]
PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}


def network(weights: bytes) -> Network:
    """Each machine's own environment names its device, so a cluster may mix them."""
    device = os.environ.get("SCRIPTID_DEVICE", "").strip().lower() or "cpu"
    if device not in PROVIDERS:
        raise UsageError(f"SCRIPTID_DEVICE is {device!r}. Set it to {' or '.join(PROVIDERS)}.")
    provider = PROVIDERS[device]
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # no two pages have the same shape
    if provider in onnxruntime.get_available_providers():
        session = onnxruntime.InferenceSession(weights, options, [provider])
        if provider in session.get_providers():  # it falls back to the CPU if a driver is missing
            return lambda pixels: session.run(None, {"pixels": pixels})
    raise ScriptidError(
        "SCRIPTID_DEVICE asks for a GPU, and ONNX Runtime finds none. Install onnxruntime-gpu in "
        "place of onnxruntime, with CUDA and cuDNN, or unset the variable."
    )


def frame_network(weights: bytes) -> Network:
    """Return what gives standard windows their answers and features, by window and frame."""
    run = network(weights)
    return lambda windows: [output[:, :, 0].transpose(0, 2, 1) for output in run(windows)]
