from hypothesis import example, given
from hypothesis import strategies as st

from scriptid.tables import text_of

NAMES = st.text(st.characters(categories=["L", "M", "N", "P", "S"]), min_size=1, max_size=8)
WESTERN = st.sampled_from("café Müller señor à œuvre Æ ß Ångström “x” € São ½ Þórður".split())


def table(names):
    return "file,script\r\n" + "".join(f"{name}/{n}.png,Latn\r\n" for n, name in enumerate(names))


@given(st.lists(NAMES, max_size=5), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
@example(["ß"], "utf-8")
def test_unicode_is_never_misread(names, encoding):
    assert text_of(table(names).encode(encoding)) == table(names)


@given(st.lists(WESTERN, max_size=5))
def test_windows_1252_is_read(names):
    assert text_of(table(names).encode("cp1252")) == table(names)


def test_a_fence_around_a_table_is_dropped():
    assert text_of(b"```csv\nfile\na.png\n```\n") == "\nfile\na.png\n"
