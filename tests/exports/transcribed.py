"""Text as OCR would give it, at known places."""

from scriptid.transcripts import TextLine, TextWord, Transcript

SIDE = 1000  # pixels of the square in which the lines lie
# Each is a line's script, language and direction, and its words. A bar parts words with no space.
LINES = [
    ("Latn", "deu", "ltr", "Größe und <Maß> &c."),
    ("Deva", "hin", "ltr", "हिन्दी की किताब"),
    ("Arab", "ara", "rtl", "كتاب اللغة العربية"),
    ("Hebr", "heb", "rtl", "ספר בראשית Genesis 1848 פרק"),
    ("Thai", "tha", "ltr", "ภาษา|ไทย หนังสือ"),
    ("Hans", "zho", "ltr", "图书|馆|藏书"),
    ("Jpan", "jpn", "ttb", "日本|語の|本"),
]


def transcript(lines=LINES, rotation=0, size=(SIDE, SIDE)):
    """Return lines on a page of this size, whose text is turned clockwise by `rotation`."""
    made = (_line(order, *line, rotation, size) for order, line in enumerate(lines))
    return Transcript("key", tuple(made))


def _line(order, script, language, direction, text, rotation, size):
    def boxed(start, length):
        x, y, width, height = start, 60 + 90 * order, length, 40
        if direction == "rtl":
            x = 860 - start - length
        elif direction == "ttb":
            x, y, width, height = 900, start, 40, length
        across, down = size[::-1] if rotation % 180 else size
        for _ in range(rotation // 90):
            x, y, width, height, across, down = down - y - height, x, height, width, down, across
        return {"x": x, "y": y, "width": width, "height": height}

    words, start, labels = [], 50, {"script": script, "language": language, "confidence": 0.9}
    for token in text.split():
        for part in token.split("|"):
            words.append(TextWord(**boxed(start, 22 * len(part)), text=part, **labels))
            start += 22 * len(part) + 2
        start += 14
    return TextLine(
        order=order,
        **boxed(50, start - 66),
        angle=rotation,
        direction=direction,
        text=text.replace("|", ""),
        engine="test",
        words=tuple(words),
        **labels,
    )
