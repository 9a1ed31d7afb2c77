"""Run a network with ONNX Runtime: on one thread, which is what a worker has, or on a GPU."""

import ctypes
import os
import platform
from collections.abc import Callable

import cv2
import numpy as np
import onnxruntime

from scriptid.errors import ScriptidError, UsageError

Network = Callable[[np.ndarray], list[np.ndarray]]
KEPT_BYTES = {-1: 128 << 20, -3: 32 << 20}  # by M_TRIM_THRESHOLD and M_MMAP_THRESHOLD
PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}


def prepare_process() -> None:
    """Keep OpenCV to one thread, and have glibc keep freed arrays for the next page.

    Memory that goes back to the system must be faulted in again, at a tenth of a page's time.
    """
    cv2.setNumThreads(1)
    if platform.libc_ver()[0] == "glibc":
        for setting, size in KEPT_BYTES.items():
            ctypes.CDLL(None).mallopt(setting, size)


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
