"""Rewrite an 8-bit network into a form with the same answers that ONNX Runtime runs faster."""

from itertools import count

import numpy as np
from onnx import GraphProto, NodeProto, TensorProto, helper, numpy_helper

CHANNELS_LAST, CHANNELS_FIRST = (0, 2, 3, 1), (0, 3, 1, 2)


def rewrite(graph: GraphProto) -> None:
    """Rewrite the graph of any of the three networks, in place.

    Its first convolution must have one input channel, and each Resize must double both sides.
    """
    editor = _Editor(graph)
    _fold_columns(editor, next(node for node in graph.node if node.op_type == "Conv"))
    for resize in [node for node in graph.node if node.op_type == "Resize"]:
        _double_by_copying(editor, resize)


def take_bytes(graph: GraphProto) -> None:
    """Make the detector take bytes, since its caller has the page as bytes anyway."""
    (pixels,) = graph.input
    quantise = _Editor(graph).reader(pixels.name)
    quantise.CopyFrom(helper.make_node("Identity", [pixels.name], quantise.output))
    pixels.type.tensor_type.elem_type = TensorProto.UINT8


class _Editor:
    """Finds and changes the nodes and constants of a graph, which are known by name."""

    def __init__(self, graph: GraphProto) -> None:
        self.graph = graph
        self._names = (f"rewritten{n}" for n in count())
        self._stored = {each.name: each for each in graph.initializer}

    def source(self, name: str) -> NodeProto:
        """Return the node that makes a value."""
        return next(node for node in self.graph.node if name in node.output)

    def reader(self, name: str) -> NodeProto:
        """Return the first node that takes a value."""
        return next(node for node in self.graph.node if name in node.input)

    def values(self, name: str) -> np.ndarray:
        return numpy_helper.to_array(self._stored[name])

    def store(self, name: str, values: np.ndarray) -> None:
        self._stored[name].CopyFrom(numpy_helper.from_array(values, name))

    def regroup(self, node: NodeProto, channels: int) -> None:
        """Give a node the same rows of bytes, counted off into pixels of so many channels."""
        last = self.add(node, "Transpose", node.input[0], perm=CHANNELS_LAST)
        shaped = self.add(node, "Reshape", last, self.constant([0, 0, -1, channels]))
        node.input[0] = self.add(node, "Transpose", shaped, perm=CHANNELS_FIRST)

    def constant(self, values: np.ndarray | list[int]) -> str:
        self.graph.initializer.append(numpy_helper.from_array(np.array(values), next(self._names)))
        return self.graph.initializer[-1].name

    def add(self, before: NodeProto, kind: str, *inputs: str, **attributes: object) -> str:
        """Insert a node of one kind before another node, and return the name of its output."""
        node = helper.make_node(kind, inputs, [next(self._names)], **attributes)  # type: ignore[arg-type]
        self.graph.node.insert([*self.graph.node].index(before), node)
        return node.output[0]


def _fold_columns(editor: _Editor, first: NodeProto) -> None:
    """Make the first convolution give two outputs at a time, from pixels that are read as channels.

    A layer on one channel, or with few outputs, leaves most of the processor's vectors empty. Take
    one with a stride of 2 and 32 kernels, on rows of 128 pixels. Each row is instead read as 32
    groups of 4 channels. The new layer sees three groups at a time, and has 64 kernels: the old
    ones placed for the even output, and again for the odd. Its 32 results of 64 channels are then
    read as 64 of 32. No byte moves in either regrouping.
    """
    pixels, weights, biases = map(editor.source, first.input)
    attributes = {each.name: each.ints for each in first.attribute}
    stride = attributes["strides"][1]
    padding = attributes["pads"][1]
    group = 2 * stride  # pixels
    attributes["kernel_shape"][1] = 3
    attributes["strides"][1] = 1

    kernels = editor.values(weights.input[0])[:, 0]
    placed = []
    for output in range(2):
        left = group + output * stride - padding
        right = 3 * group - left - kernels.shape[2]
        placed.append(np.pad(kernels, ((0, 0), (0, 0), (left, right))))
    wide = np.concatenate(placed)
    editor.store(weights.input[0], wide.reshape(len(wide), -1, 3, group).transpose(CHANNELS_FIRST))
    for name in (*weights.input[1:], *biases.input):  # the biases, scales and zero points
        editor.store(name, np.tile(editor.values(name), 2))

    quantise = editor.reader(first.output[0])
    dequantise = editor.reader(quantise.output[0])
    editor.regroup(pixels, group)
    editor.regroup(dequantise, len(kernels))
    del editor.graph.value_info[:]  # the shapes that it notes no longer hold


def _double_by_copying(editor: _Editor, resize: NodeProto) -> None:
    """Copy whole pixels and then whole rows, where Resize would copy byte by byte."""
    small = editor.source(resize.input[0])
    last = editor.add(small, "Transpose", small.input[0], perm=CHANNELS_LAST)
    shape = editor.add(
        small, "Mul", editor.add(small, "Shape", last), editor.constant([1, 2, 2, 1])
    )
    wider = editor.add(small, "Concat", last, last, axis=3)
    taller = editor.add(small, "Concat", wider, wider, axis=2)
    large = editor.add(small, "Reshape", taller, shape)
    small.input[0] = editor.add(small, "Transpose", large, perm=CHANNELS_FIRST)
    editor.graph.node.remove(editor.source(resize.input[2]))  # its scales
    resize.CopyFrom(helper.make_node("Identity", resize.input[:1], resize.output))
