import json
import re

import pytest

from scriptid.archive import StorageDown, Unavailable, read
from scriptid.errors import ScriptidError
from scriptid.storage import web
from tests.archive.builders import Survey, page, write

WIDTH, HEIGHT = 3000, 4000


def manifest(version, site, shades, level="level1"):
    canvases = []
    for shade in shades:
        root, size = f"{site.url}/image/{shade}", {"width": WIDTH, "height": HEIGHT}
        if version == 2:
            service = {"@id": root, "profile": [f"http://iiif.io/api/image/2/{level}.json"]}
            image = {"@id": f"{root}.jpg", "@type": "dctypes:Image", "service": service}
            canvases.append({"label": f"p. {shade}", "images": [{"resource": image}], **size})
        else:
            service = {"id": root, "type": "ImageService3", "profile": level}
            image = {"id": f"{root}.jpg", "type": "Image", "service": [service], **size}
            painting = {"items": [{"body": {"type": "Choice", "items": [image]}}]}
            canvases.append({"label": {"en": [f"p. {shade}"]}, "items": [painting]})
    if version == 2:
        return {"@id": "urn:book", "@type": "sc:Manifest", "sequences": [{"canvases": canvases}]}
    return {"id": "urn:book", "type": "Manifest", "items": canvases}


@pytest.fixture(autouse=True)
def images(site, monkeypatch):
    monkeypatch.setattr(web, "FIRST_PAUSE", 0.001)

    def answer(path):
        if asked := re.fullmatch(
            r"/image/(\d+)(\.jpg|/full/(full|max|(\d+),)/0/default.jpg)", path
        ):
            width = int(asked[4] or WIDTH)
            return page(int(asked[1]), "JPEG", (width, width * HEIGHT // WIDTH))
        return json.dumps(site.files[path]).encode() if path in site.files else None

    site.answer = answer


def survey(site, node, rate=1000):
    site.files["/iiif"] = node
    return Survey(f"{site.url}/iiif", rate=rate)


def image_requests(site):
    return [path for _, path, _ in site.requests if path.startswith("/image")]


@pytest.mark.parametrize("version, full", [(2, "full"), (3, "max")])
def test_a_manifest_is_read_at_reduced_size(site, version, full):
    found = survey(site, manifest(version, site, [20, 10]))
    assert found.column("document", "page", "item", "label") == [
        (f"{site.url}/iiif", 1, "urn:book", "p. 20"),
        (f"{site.url}/iiif", 2, "urn:book", "p. 10"),
    ]
    scans = [scan for _, scan in read(found.archive, found.pages)]
    assert [(s.width, s.height, s.pixels(0.3).mean()) for s in scans] == [
        (WIDTH, HEIGHT, n) for n in (20, 10)
    ]
    assert image_requests(site) == [f"/image/{n}/full/1225,/0/default.jpg" for n in (20, 10)]
    assert scans[0].pixels(1).shape == (HEIGHT, WIDTH)
    assert image_requests(site)[2:] == [f"/image/20/full/{full}/0/default.jpg"]


def test_a_server_that_cannot_scale_is_asked_for_the_image_itself(site):
    assert survey(site, manifest(3, site, [10], "level0")).shades() == [10]
    assert image_requests(site) == ["/image/10.jpg"]


def test_an_image_shown_twice_is_two_pages(site):
    assert survey(site, manifest(2, site, [10, 10, 20], "level0")).shades() == [10, 10, 20]


def test_collections_nest_loop_and_outlast_a_lost_manifest(site):
    site.files["/a"], site.files["/b"] = manifest(2, site, [10]), manifest(3, site, [20])
    links = [{"id": f"{site.url}/{name}"} for name in ("b", "a", "iiif", "lost")]
    site.files["/inner"] = {"type": "Collection", "items": links}
    outer = {
        "@type": "sc:Collection",
        "manifests": [{"@id": "a"}],
        "collections": [{"@id": "inner"}],
    }
    found = survey(site, outer)
    assert found.column("document") == [f"{site.url}/{name}" for name in ("b", "lost", "a")]
    assert found.column("label") == ["p. 20", None, "p. 10"]
    assert "HTTP 404" in found.pages[1].error


def test_requests_keep_to_the_rate(site):
    found = survey(site, manifest(2, site, [10, 20, 30, 40]), rate=10)
    list(read(found.archive, found.pages))
    times = [time for *_, time in site.requests]
    assert times[-1] - times[0] > (len(times) - 2) / 10


def test_retry_after_is_honoured(site):
    found = survey(site, manifest(2, site, [10]))
    busy, usual = iter([(429, {"Retry-After": "1"})]), site.answer
    site.answer = lambda path: next(busy, None) or usual(path)
    assert not isinstance(next(read(found.archive, found.pages))[1], Exception)
    assert site.requests[-1][2] - site.requests[-2][2] >= 1


@pytest.mark.parametrize(
    "answer, kind",
    [
        ((404, {}), Unavailable),
        ((503, {}), StorageDown),
        ((429, {"Retry-After": 9999}), StorageDown),
    ],
)
def test_a_refusal_is_no_bad_file(site, answer, kind):
    found = survey(site, manifest(2, site, [10]))
    site.answer = lambda _: answer
    [error] = found.shades()
    assert isinstance(error, kind) and isinstance(error, StorageDown) == (kind is StorageDown)


def test_a_manifest_that_does_not_answer_stops_the_listing(site):
    usual = site.answer
    site.answer = lambda path: (503, {}) if path == "/a" else usual(path)
    with pytest.raises(StorageDown, match="HTTP 503"):
        survey(site, {"type": "Collection", "items": [{"id": "a"}]})


def test_a_manifest_cannot_name_local_files_outside_its_folder(tmp_path):
    secret = write(tmp_path, {"secret.png": page(90), "in/1.png": page(10)}) / "secret.png"
    links = ["1.png", str(secret), secret.as_uri(), "../secret.png"]
    canvases = [{"items": [{"items": [{"body": {"id": link}}]}]} for link in links]
    write(tmp_path, {"in/m.json": json.dumps({"type": "Manifest", "items": canvases})})
    first, *errors = Survey(tmp_path / "in/m.json").shades()
    assert first == 10 and ["outside the archive" in str(error) for error in errors] == [True] * 3


@pytest.mark.parametrize(
    "text",
    ['{"a": 1}', '{"type": "Manifest", "items": [1]}', '{"type":', '{"a":' * 10**5],
    ids=range(4),
)
def test_other_json_is_refused(tmp_path, text):
    with pytest.raises(ScriptidError, match="IIIF"):
        Survey(write(tmp_path, {"m.json": text}) / "m.json")
