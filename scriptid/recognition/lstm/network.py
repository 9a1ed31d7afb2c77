"""Builds the network of a Tesseract model for ONNX Runtime, and runs it on images of lines."""

from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from scriptid.models.runtime import import_onnxruntime
from scriptid.recognition.lstm.traineddata import Gates, Weights

FRAME = 3  # columns of an image, for which the network gives one set of probabilities
CONTRIB = "com.microsoft"  # the domain of ONNX Runtime's own operators
# Weights are shifted by this to make them unsigned. With signed ones, sums overflow on x86
# processors that lack VNNI.
ZERO_POINT = 128


class Network:
    def __init__(self, weights: Weights) -> None:
        self.height = weights.height
        onnxruntime = import_onnxruntime()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # no two lines have the same width
        options.enable_cpu_mem_arena = False  # or each model keeps the memory of its longest line
        self._session = onnxruntime.InferenceSession(
            _onnx_model(weights), options, ["CPUExecutionProvider"]
        )

    def probabilities(self, image: np.ndarray) -> np.ndarray:
        """Return each code's probability, by frame and code.

        The image is in gray, `height` rows high, and a whole number of frames wide.
        """
        pixels = image[None, None].astype(np.float32) / 127.5 - 1
        probabilities: np.ndarray = self._session.run(None, {"pixels": pixels})[0]
        return probabilities


def _onnx_model(weights: Weights) -> bytes:
    graph = _Graph()
    convolution = weights.convolution
    kernels = convolution[:, :-1].reshape(-1, 1, 3, 3).swapaxes(2, 3)
    x = graph.add("Conv", "pixels", kernels, convolution[:, -1], pads=[1] * 4)
    # Tesseract pools after the tanh. This order gives the same with a ninth of the work.
    x = graph.add("MaxPool", x, kernel_shape=[FRAME] * 2, strides=[FRAME] * 2)
    x = graph.add("Tanh", x)
    # Each column is a sequence, from the top down. An LSTM's axes are step, sequence and feature.
    x = graph.add("Transpose", x, perm=[2, 3, 0, 1])
    x = graph.add("Reshape", x, np.array([0, -1, len(kernels)]))
    x = graph.add_lstm(x, weights.downwards, "forward", only_last=True)
    features = weights.downwards.cell.shape[0]
    # From here on the line is one sequence.
    for gates, direction in [
        (weights.forwards, "forward"),
        (weights.backwards, "reverse"),
        (weights.last, "forward"),
    ]:
        x = graph.add_lstm(graph.add("Reshape", x, np.array([-1, 1, features])), gates, direction)
        features = gates.cell.shape[0]
    x = graph.add("Reshape", x, np.array([-1, features]))
    x = graph.add("Gemm", x, weights.softmax[:, :-1], weights.softmax[:, -1], transB=1)
    return graph.model(output=graph.add("Softmax", x))


class _Graph:
    """An ONNX graph that is being built. Its values are known by their names."""

    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def add(self, operator: str, *inputs: str | np.ndarray, skip: int = 0, **settings: Any) -> str:
        """Add a node. Return the name of its first output, or of that after the first `skip`."""
        output = f"output{len(self._nodes)}"
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self._nodes.append(helper.make_node(operator, names, [""] * skip + [output], **settings))
        return output

    def add_lstm(self, x: str, gates: Gates, direction: str, only_last: bool = False) -> str:
        """Add an LSTM that multiplies in 8 bits, as Tesseract's fast models do."""
        matrix = np.vstack([gates.input, gates.output, gates.forget, gates.cell])  # ONNX's order
        size = len(gates.cell)
        # These scales give a fast model the very integers that its file has.
        scales = np.maximum(abs(matrix).max(axis=1), 1e-9) / 127
        integers = (np.rint(matrix[:, :-1].T / scales) + ZERO_POINT).astype(np.uint8)
        of_input = integers[None, :-size]
        of_output = integers[None, -size:]
        biases = np.pad(matrix[:, -1], (0, len(matrix)))[None]  # ONNX has two sets
        left_out = [""] * 4  # the lengths, the two first states, and peepholes
        scaling = [scales[None], np.full((1, len(matrix)), ZERO_POINT, np.uint8)]
        inputs: list[str | np.ndarray]
        inputs = [x, of_input, of_output, biases, *left_out, *scaling, *scaling]
        return self.add(
            "DynamicQuantizeLSTM",
            *inputs,
            skip=int(only_last),
            domain=CONTRIB,
            hidden_size=size,
            direction=direction,
        )

    def model(self, output: str) -> bytes:
        """Return the graph as an ONNX file, in versions old enough for any supported runtime."""
        inputs = [helper.make_tensor_value_info("pixels", TensorProto.FLOAT, [1, 1, None, None])]
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self._nodes, "lstm", inputs, outputs, self._constants)
        operator_sets = [helper.make_opsetid("", 17), helper.make_opsetid(CONTRIB, 1)]
        model = helper.make_model(graph, opset_imports=operator_sets, ir_version=8)
        return bytes(model.SerializeToString())

    def _constant(self, array: np.ndarray) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(array, name))
        return name
