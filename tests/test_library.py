"""scriptid as another program uses it."""

import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import scriptid
from tests.runs import ROOT

TAMIL = ROOT / "samples/archive/south-asia/tamil.jpg"


@pytest.fixture(scope="module")
def model():
    return scriptid.load_model()


@pytest.mark.parametrize(
    "form",
    [
        lambda gray: gray,
        lambda gray: gray.convert("RGBA"),
        np.asarray,
        lambda gray: np.asarray(gray)[..., None],
        lambda gray: np.asarray(gray.convert("RGB")),
        lambda gray: np.asarray(gray.convert("RGB"))[..., ::-1],
        lambda gray: np.asfortranarray(gray),
        lambda gray: np.asarray(gray).astype(np.uint16) * 257,
    ],
)
def test_an_image_in_memory_is_labelled_as_its_file_is(model, form, tmp_path):
    gray = Image.open(TAMIL).convert("L")
    gray.save(tmp_path / "page.png")
    [from_file] = scriptid.identify(tmp_path / "page.png", model=model)

    [page] = scriptid.identify(form(gray), model=model)

    assert isinstance(page, scriptid.Page)
    assert (page.script, page.width, page.height) == ("Taml", *gray.size)
    assert page.regions == from_file.regions


def test_paths_and_images_can_be_mixed(model):
    pages = scriptid.identify([np.ones((200, 200), bool), TAMIL, Image.open(TAMIL)], model=model)
    assert [page.script for page in pages] == ["Zxxx", "Taml", "Taml"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (np.zeros(9, np.uint8), r"shape \(9,\)"),
        (np.zeros((3, 40, 40), np.uint8), r"shape \(3, 40, 40\)"),
        (np.zeros((2, 40, 40, 3), np.uint8), "shape"),
        (np.zeros((0, 40), np.uint8), "shape"),
        (np.zeros((40, 40)), "dtype float64"),
        (np.zeros((40, 40, 3), int), "dtype int64"),
        (b"\x89PNG", "bytes"),
        (None, "NoneType"),
    ],
)
def test_what_is_no_image_gets_an_error_that_says_why(model, source, cause):
    with pytest.raises(scriptid.ScriptidError, match=cause):
        list(scriptid.identify(source, model=model))


HOST = """
import logging, os, sys, warnings
import cv2, numpy, threadpoolctl
from PIL import Image, ImageFile

def settings():
    threads = [pool["num_threads"] for pool in threadpoolctl.threadpool_info()]
    pillow = Image.MAX_IMAGE_PIXELS, ImageFile.LOAD_TRUNCATED_IMAGES
    quiet = [rule for rule in warnings.filters if rule[3] and "PIL" in str(rule[3])]
    return dict(os.environ), cv2.getNumThreads(), threads, pillow, quiet, logging.root.handlers[:]

cv2.setNumThreads(3)
before = settings()
import scriptid
assert {page.status for page in scriptid.identify(sys.argv[1:])} == {"ok"}
assert settings() == before
"""


def test_identify_changes_nothing_in_its_host():
    samples = {path.suffix: path for path in (ROOT / "samples/archive").rglob("*.*")}
    files = [samples[suffix] for suffix in (".jpg", ".pdf", ".webp")]
    subprocess.run([sys.executable, "-c", HOST, *files], check=True, env={})
