"""A IIIF export, published by a plain web server and fetched as a viewer would."""

import io
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pyarrow.parquet as pq
import pytest
import requests
from PIL import Image

import scriptid
from tests.archive.conftest import site  # noqa: F401
from tests.archive.manifests.test_iiif import images, manifest  # noqa: F401
from tests.here import export, files_in
from tests.runs import run_here
from tests.standin import HOSTILE, write_pages


@pytest.fixture
def base_url(tmp_path):
    """The address at which the folder `out` is published."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/out"
        server.shutdown()


def fetched(resource):
    answer = requests.get(resource["id"], timeout=60)
    answer.raise_for_status()
    if resource["type"] == "Image":
        return Image.open(io.BytesIO(answer.content))
    assert (answer.json()["id"], answer.json()["type"]) == (resource["id"], resource["type"])
    return answer.json()


def manifests(base_url):
    collection = fetched({"id": f"{base_url}/collection.json", "type": "Collection"})
    return {each["label"]["none"][0]: fetched(each) for each in collection["items"]}


def image_of(canvas):
    [painting] = canvas["items"][0]["items"]
    assert painting["target"] == canvas["id"]
    return painting["body"]


def test_every_link_leads_from_the_collection_to_pictures_and_annotations(
    library, tmp_path, base_url
):
    export(library, tmp_path / "out", format="iiif", base_url=f"{base_url}/")

    found = manifests(base_url)

    assert {name: len(each["items"]) for name, each in found.items()} == {
        HOSTILE: 1,
        "hindi": 3,
        "mixed": 4,
    }
    for canvas in (canvas for each in found.values() for canvas in each["items"]):
        assert fetched(image_of(canvas)).size == (canvas["width"], canvas["height"])
        for annotation in fetched(canvas["annotations"][0])["items"]:
            assert annotation["target"].startswith(f"{canvas['id']}#xywh=")
    assert export(library, tmp_path / "out", format="iiif").files == 0


@pytest.mark.usefixtures("standin")
def test_a_site_grows_by_document_and_waits_for_a_scan_that_is_away(tmp_path, base_url):
    write_pages(tmp_path / "scans/a", 2)
    (tmp_path / "scans/b").mkdir()
    Image.new("RGB", (8, 8), "red").save(tmp_path / "scans/b/1.tif")
    run_here(tmp_path / "scans", index := tmp_path / "index")
    publish = partial(export, index, tmp_path / "out", format="iiif", base_url=base_url)
    (tmp_path / "scans/a/2.png").rename(tmp_path / "away.png")

    assert publish(document="a").has_failures
    assert not publish(document="b").has_failures
    assert [len(each["items"]) for each in manifests(base_url).values()] == [1, 1]
    assert fetched(image_of(manifests(base_url)["b"]["items"][0])).format == "JPEG"

    (tmp_path / "away.png").rename(tmp_path / "scans/a/2.png")
    assert not publish().has_failures
    assert [len(each["items"]) for each in manifests(base_url).values()] == [2, 1]


@pytest.mark.parametrize("version", [2, 3])
def test_pages_of_an_image_server_keep_their_canvas_and_are_not_copied(
    site,  # noqa: F811
    tmp_path,
    base_url,
    version,
):
    site.files["/iiif"] = source = manifest(version, site, [70])
    [original] = source.get("items") or source["sequences"][0]["canvases"]
    original |= {"id": "https://example.org/canvas", "width": 300, "height": 400}
    run_here(f"{site.url}/iiif", tmp_path / "index", rate=1000)
    export(tmp_path / "index", tmp_path / "out", format="iiif", base_url=base_url)

    [[canvas]] = (each["items"] for each in manifests(base_url).values())

    [service] = image_of(canvas)["service"]
    assert service.get("type", service.get("@type")) == f"ImageService{version}"
    assert (canvas["id"], canvas["width"]) == (original["id"], 300)
    assert fetched(image_of(canvas)).width > 0
    assert {file.suffix for file in files_in(tmp_path / "out").values()} == {".json"}


@pytest.mark.parametrize("url", ["example.org/iiif", "/var/www", "https://example.org/a?b", ""])
def test_a_base_url_must_be_one(library, tmp_path, url):
    with pytest.raises(scriptid.ScriptidError, match="--base-url takes"):
        export(library, tmp_path / "out", format="iiif", base_url=url)


def test_documents_are_written_as_parquet(library, tmp_path):
    export(library, tmp_path, format="documents")
    written = pq.read_table(tmp_path / "documents.parquet").to_pylist()
    assert written == scriptid.query(library, level="document").to_pylist()
    assert [row["pages"] for row in written] == [1, 3, 5]
