import pyarrow as pa

from scriptid.index.schema import STATE


def result(page_id, recipe="r", version="1", page=1):
    """Return a row of the state, whose script and region say where it came from."""
    script = f"{page_id} {recipe} {version}"
    return {
        **{"page_id": page_id, "document": "book", "page": page, "source": page_id},
        **{"version": version, "content": version, "recipe": recipe, "current": True},
        **{"status": "ok", "retry": False},
        **{"script": script, "regions": [{"level": "line", "order": 0, "script": script}]},
    }


def results(*rows):
    return pa.Table.from_pylist(list(rows), STATE)
