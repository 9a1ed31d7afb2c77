import numpy as np
import onnx
import pytest
from onnx import numpy_helper, parser
from onnxruntime import quantization

from scriptid.models.runtime import network
from scriptid.training.networks.rewriting import rewrite

GRAPH = """<ir_version: 8, opset_import: ["" : 17]>
net (float[n, 1, h, w] pixels) => (float[n, 16, rows, columns] maps) {
    small = Conv <kernel_shape = [%d, %d], strides = [%d, %d], pads = [1, 1, 1, 1]> (pixels, k, b)
    scales = Constant <value = float[4] {1, 1, 2, 2}> ()
    mixed = Conv (small, m)
    maps = Resize <coordinate_transformation_mode = "asymmetric", nearest_mode = "floor">
        (mixed, , scales)
}"""


class Samples(quantization.CalibrationDataReader):
    def __init__(self, pixels):
        self.batches = [{"pixels": pixels}]

    def get_next(self):
        return self.batches.pop() if self.batches else None


@pytest.mark.parametrize(("size", "stride"), [(6, 4), (4, 2)])
def test_the_answers_stay_the_same_to_the_bit(size, stride, tmp_path):
    rng, model = np.random.default_rng(0), parser.parse_model(GRAPH % (size, size, stride, stride))
    for name, shape in {"k": (16, 1, size, size), "b": (16,), "m": (16, 16, 1, 1)}.items():
        model.graph.initializer.append(
            numpy_helper.from_array(rng.normal(size=shape).astype("f4"), name)
        )
    pixels, file = rng.normal(size=(2, 1, 32, 64)).astype("f4"), tmp_path / "net.onnx"
    options = {"per_channel": True, "reduce_range": True}
    quantization.quantize_static(
        model, file, Samples(pixels), activation_type=quantization.QuantType.QUInt8, **options
    )
    rewrite((model := onnx.load(file)).graph)
    assert "Resize" not in {node.op_type for node in model.graph.node}
    before, after = (
        network(data)(pixels)["maps"] for data in (file.read_bytes(), model.SerializeToString())
    )
    assert np.array_equal(before, after)
