import json
import re

import pytest

from scriptid.archive import read
from scriptid.errors import ScriptidError, StorageDown, Unavailable, is_lasting
from scriptid.storage import web
from tests.archive.builders import Survey, assert_shows, corner, page, saved, write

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
    return [path for method, path, _ in site.requests if method == "GET" and path.endswith(".jpg")]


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
    assert found.column("document", "label") == [
        (f"{site.url}/b", "p. 20"),
        (f"{site.url}/a", "p. 10"),
    ]
    assert "HTTP 404" in str(found.away[f"{site.url}/lost"])
    assert found.hidden == [""]  # it may have been a collection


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
    assert site.requests[-2][2] - site.requests[-3][2] >= 1


TROUBLE = {
    "403": (403, {}),
    "404": (404, {}),
    "500": (500, {}),
    "503": (503, {}),
    "a long wait": (429, {"Retry-After": 9999}),
    "a web page": b"\n<!DOCTYPE html><html>Back soon</html>",
    "a bare tag": b"<h1>Back soon</h1>",
    "words": b"Back soon",
    "json": b'{"error": "back soon"}',
    "nothing": (200, {}),
}


@pytest.mark.parametrize("trouble", TROUBLE)
@pytest.mark.parametrize("level", ["level0", "level1"])
def test_a_server_in_trouble_makes_no_bad_page(site, trouble, level):
    found = survey(site, manifest(2, site, [10], level))
    site.answer = lambda _: TROUBLE[trouble]
    [error] = found.shades()
    assert isinstance(error, Unavailable)
    assert isinstance(error, StorageDown) == (trouble in {"503", "a long wait"})


def test_an_image_that_arrives_whole_and_damaged_is_a_bad_page(site):
    found = survey(site, manifest(2, site, [10], "level0"))
    site.answer = lambda _: page(10, "JPEG")[:400]
    assert is_lasting(found.shades()[0])


@pytest.mark.parametrize("trouble", [name for name in TROUBLE if name != "a long wait"])
def test_a_manifest_in_trouble_is_away_and_costs_no_other(site, trouble):
    usual, site.files["/b"] = site.answer, manifest(2, site, [10])
    site.answer = lambda path: TROUBLE[trouble] if path == "/a" else usual(path)
    members = [{"id": name, "type": "Manifest"} for name in "ab"]
    found = survey(site, {"type": "Collection", "items": members})
    assert (list(found.away), found.hidden, found.shades()) == ([f"{site.url}/a"], [], [10])
    with pytest.raises(Unavailable):
        Survey(f"{site.url}/a", rate=1000)


def test_a_server_that_stays_down_is_not_waited_for_again_and_again(site):
    usual = site.answer
    site.answer = lambda path: usual(path) if path == "/iiif" else (503, {})
    found = survey(site, {"type": "Collection", "manifests": [f"{n}" for n in range(10)]})
    assert len(found.away) == 10
    assert sum(
        path != "/iiif" for _, path, _ in site.requests
    ) == 10 + web.FAILURES_OF_AN_OUTAGE * (web.TRIES - 1)


@pytest.mark.parametrize("header", ["ETag", "Last-Modified"])
@pytest.mark.parametrize("level", ["level0", "level1"])
@pytest.mark.parametrize("takes_head", [True, False])
def test_a_replaced_image_gets_a_new_version(site, header, level, takes_head):
    usual, stamps = site.answer, {"10": "a", "20": "a"}

    def answer(path):
        if not takes_head and site.requests[-1][0] == "HEAD":
            return 405, {}
        return (200, {header: stamps[path[7:9]]}, b"x") if "image" in path else usual(path)

    site.answer = answer
    before = survey(site, manifest(3, site, [10, 20], level))
    stamps["20"] = "b"
    pairs = zip(before.pages, survey(site, site.files["/iiif"]).pages, strict=True)
    assert [a.version == b.version for a, b in pairs] == [True, False]
    assert not before.documents[0].is_versioned
    assert takes_head == (not image_requests(site))


def painted(site, **body):
    service = {"id": f"{site.url}/image/10", "type": "ImageService3", "profile": "level1"}
    image = {"id": f"{site.url}/small.jpg", "type": "Image", "width": 300, "height": 400}
    image["service"] = [service | body.pop("service", {})]
    body = {"type": "SpecificResource", "source": image, **body}
    site.files.setdefault("/image/10/info.json", {"width": WIDTH, "height": HEIGHT})
    found = survey(site, {"type": "Manifest", "items": [{"items": [{"items": [{"body": body}]}]}]})
    return next(read(found.archive, found.pages))[1]


@pytest.mark.parametrize(
    "limit, width",
    [
        ({"maxWidth": 1000}, 750),
        ({"maxWidth": 900, "maxHeight": 9000}, 900),
        ({"maxArea": 10**6}, 865),
    ],
)
@pytest.mark.parametrize("place", ["info 3", "info 2", "manifest"])
def test_a_service_is_not_asked_for_more_than_it_gives(site, limit, width, place):
    info = {"width": WIDTH, "height": HEIGHT} | (
        {"profile": ["", limit]} if "2" in place else limit
    )
    site.files["/image/10/info.json"] = {} if place == "manifest" else info
    scan = painted(site, service=info if place == "manifest" else {})
    assert (scan.width, scan.height, scan.pixels(1).shape[1]) == (WIDTH, HEIGHT, width)
    assert image_requests(site) == [f"/image/10/full/{width},/0/default.jpg"]


def test_a_login_service_is_no_image_service(site):
    scan = painted(site, service={"service": [{"id": "login", "type": "AuthCookieService1"}]})
    assert scan.pixels(0.1).mean() == 10


@pytest.mark.parametrize(
    "selector, region",
    [
        ({"type": "ImageApiSelector", "region": "1500,0,9000,400"}, "1500,0,9000,400"),
        ({"type": "FragmentSelector", "value": "xywh=percent:50,0,50,10"}, "pct:50,0,50,10"),
    ],
)
def test_a_selector_cuts_and_turns_the_page(site, selector, region):
    usual, part = site.answer, corner((1500, 400))
    path = f"/image/10/{region}/max/0/default.jpg"
    site.answer = lambda asked: saved(part, "JPEG") if asked == path else usual(asked)
    scan = painted(site, selector=selector | {"rotation": "90"})
    assert_shows(scan, part.rotate(-90, expand=True))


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


def test_a_service_that_redirects_to_a_public_tier_is_read_from_there(site):
    found = survey(site, manifest(2, site, [10]))
    usual = site.answer
    site.files["/image/20/info.json"] = {"width": WIDTH, "height": HEIGHT}

    def answer(path):
        if path == "/image/10/info.json":
            return 302, {"Location": "/image/20/info.json"}
        return (401, {}) if path.startswith("/image/10") else usual(path)

    site.answer = answer
    assert found.shades() == [20]


@pytest.mark.parametrize(("version", "size"), [(2, "1500,"), (3, "1500,2000")])
def test_a_server_that_cannot_scale_gives_its_largest_size_and_no_thumbnail(site, version, size):
    found = survey(site, manifest(version, site, [10], "level0"))
    sizes = [{"width": 150 * n, "height": 200 * n} for n in (1, 10, 5)]
    context = f"http://iiif.io/api/image/{version}/context.json"
    service = {"@context": context, "width": WIDTH, "height": HEIGHT, "sizes": sizes}
    site.answer = {
        "/image/10.jpg": page(10, "JPEG", (150, 200)),
        "/image/10/info.json": json.dumps(service).encode(),
        f"/image/10/full/{size}/0/default.jpg": page(10, "JPEG", (1500, 2000)),
    }.get
    [(_, scan)] = read(found.archive, found.pages)
    assert (scan.width, scan.height) == (1500, 2000)
