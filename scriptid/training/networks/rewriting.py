"""Rewrite an 8-bit network into a form with the same answers that ONNX Runtime runs faster."""

from itertools import count

import numpy as np
from onnx import GraphProto, NodeProto, TensorProto, helper, numpy_helper

CHANNELS_LAST, CHANNELS_FIRST = (0, 2, 3, 1), (0, 3, 1, 2)


def rewrite(graph: GraphProto) -> None:
    editor = _Editor(graph)
    _fold_columns(editor, next(node for node in graph.node if node.op_type == "Conv"))
    for resize in [node for node in graph.node if node.op_type == "Resize"]:
        _double_by_copying(editor, resize)


def take_bytes(graph: GraphProto) -> None:
    """Leave the input's rounding to the caller, who has the page as bytes anyway."""
    (pixels,) = graph.input
    quantise = _Editor(graph).reader(pixels.name)
    quantise.CopyFrom(helper.make_node("Identity", [pixels.name], quantise.output))
    pixels.type.tensor_type.elem_type = TensorProto.UINT8


class _Editor:
    def __init__(self, graph: GraphProto) -> None:
        self.graph, self._names = graph, (f"rewritten{n}" for n in count())
        self._stored = {each.name: each for each in graph.initializer}

    def source(self, name: str) -> NodeProto:
        return next(node for node in self.graph.node if name in node.output)

    def reader(self, name: str) -> NodeProto:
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
        node = helper.make_node(kind, inputs, [next(self._names)], **attributes)  # type: ignore[arg-type]
        self.graph.node.insert([*self.graph.node].index(before), node)
        return node.output[0]


def _fold_columns(editor: _Editor, first: NodeProto) -> None:
    """Make two outputs at a time from a run of pixels, which are read as that many channels.

    A layer on one channel, or with few outputs, leaves most of the processor's vectors empty.
    """
    pixels, weights, biases = map(editor.source, first.input)
    attributes = {each.name: each.ints for each in first.attribute}
    stride, pad = attributes["strides"][1], attributes["pads"][1]
    attributes["kernel_shape"][1], attributes["strides"][1], lanes = 3, 1, 2 * stride
    kernel = editor.values(weights.input[0])[:, 0]
    margins = [(n * stride - pad, (6 - n) * stride + pad - kernel.shape[2]) for n in (2, 3)]
    wide = np.concatenate([np.pad(kernel, ((0, 0), (0, 0), sides)) for sides in margins])
    editor.store(weights.input[0], wide.reshape(len(wide), -1, 3, lanes).transpose(CHANNELS_FIRST))
    for name in (*weights.input[1:], *biases.input):
        editor.store(name, np.tile(editor.values(name), 2))
    editor.regroup(pixels, lanes)
    editor.regroup(editor.reader(editor.reader(first.output[0]).output[0]), len(kernel))
    del editor.graph.value_info[:]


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
