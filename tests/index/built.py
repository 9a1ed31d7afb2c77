"""Indexes that are written directly, from pages whose lines a test lays out."""

import json
import uuid
from collections import Counter

from scriptid.exports.pages import page_of
from scriptid.index import shards
from scriptid.index.manifest import create, open_index
from scriptid.index.schema import BOX
from scriptid.index.text.rows import to_rows
from scriptid.index.text.validity import labels_of
from scriptid.index.transcripts import commit
from scriptid.index.writing import writing
from scriptid.records import Region
from scriptid.storage.store import open_store
from scriptid.transcripts import TextLine, TextWord, Transcript
from tests.index.rows import storing

WIDTH, HEIGHT = 1000, 1500


def line(script, y, width=800, x=100, height=30, **more):
    box = dict(zip(BOX, (x, y, width, height), strict=True))
    usual = {"level": "line", "angle": 0.0, "confidence": 0.99, "handwritten": False}
    return usual | box | {"script": script, "direction": "ltr", "parent": None} | more


def body(script, count=20, top=300, **more):
    return [line(script, top + 40 * n, **more) for n in range(count)]


def scan(lines, **more):
    """Return a model's answer for a page with these lines."""
    lengths = Counter()
    for each in lines:
        lengths[each["script"]] += each["width"]
    scripts = [{"script": s, "share": n / lengths.total()} for s, n in lengths.most_common()]
    return {
        **{"status": "ok", "width": WIDTH, "height": HEIGHT, "rotation": 0, "model": "m"},
        **{"script": scripts[0]["script"] if lines else "Zxxx", "scripts": scripts},
        **{"confidence": 0.99, "handwritten": False, "content": uuid.uuid4().hex},
        "regions": [each | {"order": order} for order, each in enumerate(lines)],
    } | more


def build(index, documents, shard=0):
    """Commit documents, each a list of scans under its name."""
    create(store := open_store(index))
    rows = [
        {"page_id": f"{name}/{number}", "source": f"{name}/{number}.png", "document": name}
        | {"page": number, "version": "1", "analysis_key": "r"}
        | answer
        for name, scans in documents.items()
        for number, answer in enumerate(scans, 1)
    ]
    with writing(store, "test") as lease:
        shards.commit_here(lease, shard, storing(*rows))
    return store.url


def with_models(index, **taught_from):
    """Have the index hold a model of each name, which was taught from the scans given for it."""
    store, manifest = open_index(index)
    for name, scans in taught_from.items():
        description = json.dumps({"taught_from": scans}).encode()
        manifest = manifest.with_model(store, name, {"model.json": description})
    manifest.save(store)
    return index


def recognise(index, texts, shard=0):
    """Store the texts of each page id's lines, as `ocr` would for the page as it is shown."""
    store, transcripts = open_store(index), {}
    regions = shards.read(store, "regions", shard).to_pylist()
    for row in shards.read(store, "pages", shard).to_pylist():
        if row["page_id"] in texts:
            own = (r for r in regions if r["page_id"] == row["page_id"])
            lines = [Region(**{name: r[name] for name in Region.__slots__}) for r in own]
            read = tuple(map(_text_line, lines, texts[row["page_id"]]))
            transcript = Transcript("key", read, labels_of(page_of(row), lines))
            transcripts[row["content"]] = transcript
    commit(store, shard, to_rows(transcripts.items()))


def _text_line(region, text):
    language = {"Latn": "eng", "Deva": "hin", "Grek": "grc"}.get(region.script)
    own = {"y": region.y, "height": region.height, "confidence": 0.9, "language": language}
    words = tuple(
        TextWord(**own, x=region.x + 50 * n, width=40, text=word, script=region.script)
        for n, word in enumerate(text.split())
    )
    place = {"order": region.order, "x": region.x, "width": region.width, "angle": region.angle}
    way = {"script": region.script, "direction": region.direction, "engine": "test"}
    return TextLine(**own, **place, **way, text=text, words=words)
