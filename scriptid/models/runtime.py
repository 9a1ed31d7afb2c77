"""Run a network with ONNX Runtime: on one thread, which is what a worker has, or on a GPU."""

import ctypes
import gc
import os
import platform
from collections.abc import Callable
from functools import cache
from types import ModuleType

import cv2
import numpy as np
import threadpoolctl

from scriptid.errors import ScriptidError, UsageError

Network = Callable[[np.ndarray], dict[str, np.ndarray]]  # its outputs, by name
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # as in malloc.h
KEPT_BYTES = {M_TRIM_THRESHOLD: 128 * 2**20, M_MMAP_THRESHOLD: 32 * 2**20}
OBJECTS_BETWEEN_COLLECTIONS = 50_000  # where Python waits for 700
NO_TELEMETRY = "ORT_DISABLE_TELEMETRY"
PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}


def prepare_process() -> None:
    """Tune a process of scriptid's own: one thread for OpenCV and BLAS, and a thrifty allocator.

    Idle BLAS threads spin, which doubles the CPU time of a page. Memory that glibc gives back to
    the system must be faulted in again, which adds a tenth. A page makes thousands of small objects
    and hardly any cycles, so the search for those can wait. Loading a model never calls this.
    """
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    cv2.setNumThreads(1)
    threadpoolctl.threadpool_limits(1)
    if platform.libc_ver()[0] == "glibc":
        for setting, size in KEPT_BYTES.items():
            ctypes.CDLL(None).mallopt(setting, size)


@cache
def import_onnxruntime() -> ModuleType:
    """It reports to its maker from native code, unless a variable is set while it is imported."""
    is_unset = NO_TELEMETRY not in os.environ
    os.environ.setdefault(NO_TELEMETRY, "1")
    try:
        import onnxruntime
    finally:
        if is_unset:
            del os.environ[NO_TELEMETRY]
    onnxruntime.disable_telemetry_events()
    return onnxruntime


def network(weights: bytes) -> Network:
    """Each machine's own environment names its device, so a cluster may mix them."""
    device = os.environ.get("SCRIPTID_DEVICE", "").strip().lower() or "cpu"
    if device not in PROVIDERS:
        raise UsageError(f"SCRIPTID_DEVICE is {device!r}. Set it to {' or '.join(PROVIDERS)}.")
    provider = PROVIDERS[device]
    onnxruntime = import_onnxruntime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # no two pages have the same shape
    if provider in onnxruntime.get_available_providers():
        session = onnxruntime.InferenceSession(weights, options, [provider])
        if provider in session.get_providers():  # it falls back to the CPU if a driver is missing
            names = [output.name for output in session.get_outputs()]
            return lambda x: dict(zip(names, session.run(names, {"pixels": x}), strict=True))
    raise ScriptidError(
        "SCRIPTID_DEVICE asks for a GPU, and ONNX Runtime finds none. Install onnxruntime-gpu in "
        "place of onnxruntime, with CUDA and cuDNN, or unset the variable."
    )


def frame_network(weights: bytes) -> Network:
    """Return what gives standard windows their outputs, by window and frame."""
    run = network(weights)
    return lambda windows: {name: x[:, :, 0].transpose(0, 2, 1) for name, x in run(windows).items()}
