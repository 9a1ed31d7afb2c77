"""Save a trained network as ONNX at 8 bits."""

import warnings
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
import torch

from scriptid.models.runtime import import_onnxruntime
from scriptid.training.networks.detector import Detector
from scriptid.training.networks.layers import Network
from scriptid.training.networks.rewriting import rewrite, take_bytes
from scriptid.vision.detection.maps import WHITE

import_onnxruntime()
from onnxruntime import quantization  # noqa: E402


class _Samples(quantization.CalibrationDataReader):
    def __init__(self, batches: Iterable[np.ndarray]) -> None:
        self._batches = iter(batches)

    def get_next(self) -> dict[str, np.ndarray] | None:
        batch = next(self._batches, None)
        return None if batch is None else {"pixels": batch}


class _Outputs(torch.nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, pixels: torch.Tensor) -> tuple[torch.Tensor, ...]:
        return tuple(self.network(pixels).values())


def export(network: Network, samples: list[np.ndarray], file: Path) -> None:
    """`samples` set the ranges of the 8-bit values."""
    network.eval()
    if isinstance(network, Detector):  # so that the input's 256 steps are those of a byte
        samples[0].flat[:2] = -1, 255 / WHITE - 1
    with TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        exact = Path(scratch, "exact.onnx")
        example = torch.from_numpy(samples[0])
        torch.onnx.export(
            _Outputs(network).eval(),
            (example,),
            exact,
            input_names=["pixels"],
            output_names=list(network(example)),
            dynamic_axes={"pixels": {axis: f"axis{axis}" for axis in network.free_axes}},
            opset_version=17,
            dynamo=False,
        )
        # The last layer stays in floats, so that the answers are not coarse.
        layers = [node.name for node in onnx.load(exact).graph.node]
        quantization.quantize_static(
            exact,
            file,
            _Samples(samples),
            per_channel=True,
            reduce_range=True,  # processors without VNNI overflow on full 8-bit weights
            activation_type=quantization.QuantType.QUInt8,
            nodes_to_exclude=[name for name in layers if name.endswith("/head/Conv")],
        )
    model = onnx.load(file)
    rewrite(model.graph)
    if isinstance(network, Detector):
        take_bytes(model.graph)
    onnx.save(model, file)
