"""Reads JSON-LD as IIIF uses it, in which one thing may be written in several ways."""

from typing import Any

Node = dict[str, Any]


def as_list(value: Any) -> list[Any]:
    """Return a property's values. One value need not be in a list, and the property may be null."""
    if isinstance(value, list):
        return value
    return [value] if value else []


def nodes(value: Any) -> list[Node]:
    """Return a property's nodes. A plain string stands for a node with only that identifier."""
    return [{"id": each} if isinstance(each, str) else each for each in as_list(value) if each]


def first_node(value: Any) -> Node:
    """Return a property's first node, or an empty one."""
    return next(iter(nodes(value)), {})


def id_of(node: Node) -> str:
    return str(node.get("id") or node.get("@id") or "")


def type_of(node: Node) -> str:
    """Return a node's type without any prefix, so that `sc:Manifest` is `Manifest`."""
    return str(node.get("type") or node.get("@type") or "").rpartition(":")[2]
