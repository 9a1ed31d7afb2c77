import numpy as np
import pytest

from scriptid.models import model_files
from scriptid.models.runtime import network
from scriptid.vision.inputs import standard_windows
from tests.vision.test_pages import pixels

torch = pytest.importorskip("torch")


def test_restored_weights_answer_as_the_exported_ones_even_in_training():
    from scriptid.training.networks.architectures import Classifier
    from scriptid.training.networks.restoring import restore

    page, exported = pixels("latin"), model_files()["classifier.onnx"]
    windows = standard_windows(np.array([page[y : y + 32, 100:228] for y in range(50, 400, 7)]))
    restore(restored := Classifier(), exported, windows)
    expected = network(exported)(windows)["answers"]
    for is_training in (False, True):
        found = restored.train(is_training)(torch.from_numpy(windows)).detach().numpy()
        assert abs(found - expected).mean() < 0.05 * expected.std()
