import numpy as np
import pytest

from scriptid.errors import ScriptidError
from scriptid.models import load_model
from scriptid.vision.array_scan import ArrayScan
from scriptid.vision.inputs import FrameNetwork
from scriptid.vision.lines import Line
from scriptid.vision.pyramid import Pyramid
from scriptid.vision.samples import open_sample, take_sample
from tests.vision.test_pages import pixels


@pytest.fixture(scope="module")
def model():
    return load_model()


@pytest.mark.parametrize("name", ["cyrillic", "vertical-japanese", "word", "plate-0"])
def test_a_sample_shows_its_pages_script_whichever_way_up_that_was(model, name):
    scan = ArrayScan(np.ascontiguousarray(pixels(name)[::-1, ::-1]))
    found = model.analyse(scan, sample=True)
    assert model.screen(found.sample)[0] == found.script
    assert model.analyse(scan).sample == b""


def test_even_noise_takes_under_8_kb():
    noise = np.random.default_rng(0).integers(0, 2, (40, 2000), np.uint8) * 255
    line = Line(np.array([[0, 20], [2000, 20]]), 28)
    sample = take_sample(Pyramid(ArrayScan(noise), 1), [line])
    assert len(sample) < 8000
    assert len(open_sample(sample)[1]) == 12


def test_a_damaged_sample_is_refused(model):
    with pytest.raises(ScriptidError, match="damaged"):
        model.screen(b"\x01\x80 no picture")


@pytest.mark.parametrize(("name", "is_clear"), [("cyrillic", True), ("plate-0", False)])
def test_a_clear_sample_is_judged_from_a_few_windows(model, monkeypatch, name, is_clear):
    lines = [Line(np.array([[50, y], [500, y]]), 30) for y in range(100, 400, 40)]
    scan = ArrayScan(pixels(name))
    clear = model.analyse(scan, sample=True).sample
    sample = clear if is_clear else take_sample(Pyramid(scan, 1), lines)
    counts, logits = [], FrameNetwork.logits
    monkeypatch.setattr(FrameNetwork, "logits", lambda *a: counts.append(len(a[1])) or logits(*a))
    model.screen(sample)
    assert max(counts) == (4 if is_clear else 12)
