"""Rewrite an 8-bit network into a form with the same answers that ONNX Runtime runs faster."""

from itertools import count

import numpy as np
from onnx import GraphProto, NodeProto, helper, numpy_helper

CHANNELS_LAST, CHANNELS_FIRST = (0, 2, 3, 1), (0, 3, 1, 2)
LANES = 4  # the fewest input channels that the vector kernels take


def rewrite(graph: GraphProto) -> None:
    editor = _Editor(graph)
    _fold_columns(editor, next(node for node in graph.node if node.op_type == "Conv"))
    for resize in [node for node in graph.node if node.op_type == "Resize"]:
        _double_by_copying(editor, resize)


class _Editor:
    def __init__(self, graph: GraphProto) -> None:
        self.graph, self._names = graph, (f"rewritten{n}" for n in count())

    def source(self, name: str) -> NodeProto:
        return next(node for node in self.graph.node if name in node.output)

    def constant(self, values: np.ndarray | list[int]) -> str:
        self.graph.initializer.append(numpy_helper.from_array(np.array(values), next(self._names)))
        return self.graph.initializer[-1].name

    def add(self, before: NodeProto, kind: str, *inputs: str, **attributes: object) -> str:
        node = helper.make_node(kind, inputs, [next(self._names)], **attributes)  # type: ignore[arg-type]
        self.graph.node.insert([*self.graph.node].index(before), node)
        return node.output[0]


def _fold_columns(editor: _Editor, first: NodeProto) -> None:
    """Read four pixels of a row as four channels. A layer on one channel takes a slow path."""
    pixels, weights = (editor.source(name) for name in first.input[:2])
    stored = next(each for each in editor.graph.initializer if each.name == weights.input[0])
    kernel = numpy_helper.to_array(stored)[:, 0]
    attributes = {each.name: each.ints for each in first.attribute}
    stride, pad = attributes["strides"][1], attributes["pads"][1]
    # A stride of two makes two outputs from each group of four: they become twice the channels.
    shifts = range(0, LANES, stride)
    room = 2 * LANES + pad - kernel.shape[2]
    wide = np.concatenate(
        [np.pad(kernel, ((0, 0), (0, 0), (LANES - pad + s, room - s))) for s in shifts]
    )
    folded = wide.reshape(len(wide), -1, 3, LANES).transpose(CHANNELS_FIRST)
    stored.CopyFrom(numpy_helper.from_array(folded, stored.name))
    attributes["kernel_shape"][1], attributes["strides"][1] = 3, 1

    rows = editor.add(pixels, "Transpose", pixels.input[0], perm=CHANNELS_LAST)
    groups = editor.add(pixels, "Reshape", rows, editor.constant([0, 0, -1, LANES]))
    pixels.input[0] = editor.add(pixels, "Transpose", groups, perm=CHANNELS_FIRST)
    if len(shifts) > 1:
        for name in (*weights.input[1:], *editor.source(first.input[2]).input):
            each = next(each for each in editor.graph.initializer if each.name == name)
            each.CopyFrom(
                numpy_helper.from_array(np.tile(numpy_helper.to_array(each), len(shifts)), name)
            )
        quantise = next(node for node in editor.graph.node if first.output[0] in node.input)
        after = next(node for node in editor.graph.node if quantise.output[0] in node.input)
        last = editor.add(after, "Transpose", after.input[0], perm=CHANNELS_LAST)
        apart = editor.add(after, "Reshape", last, editor.constant([0, 0, -1, len(kernel)]))
        after.input[0] = editor.add(after, "Transpose", apart, perm=CHANNELS_FIRST)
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
