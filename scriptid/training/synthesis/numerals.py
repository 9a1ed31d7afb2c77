"""Random numbers as they are written on a page, in European digits or in a script's own."""

from random import Random

# Patterns for up to three values. One that is listed more than once is that much more common.
PATTERNS = (
    "{}", "{}", "{}", "{}", "{}.", "({})", "[{}]", "{},", "{}-{}", "{}.{}", "{}.{:02}", "{},{:03}",
    "{} {:03}", "{}/{}", "{}:{}", "{}.{}.{}", "-{}.{}", "{}%", "${}.{:02}", "\u2014", ". . . . . .",
)  # fmt: skip
# The code point of the digit 0, in the scripts that have digits of their own
NATIVE_ZEROS = {
    "Arab": 0x660, "Aran": 0x6F0, "Beng": 0x9E6, "Deva": 0x966, "Gujr": 0xAE6, "Guru": 0xA66,
    "Khmr": 0x17E0, "Knda": 0xCE6, "Mymr": 0x1040, "Orya": 0xB66, "Thai": 0xE50,
}  # fmt: skip


def random_value(rng: Random, most_digits: int) -> int:
    """Return a number that is about as likely to be short as long."""
    return rng.randrange(10 ** rng.randint(1, most_digits))


def random_number(rng: Random, pattern: str | None = None) -> str:
    """Fill in `pattern`, or else any of the `PATTERNS`."""
    values = [random_value(rng, most_digits=4) for _ in range(3)]
    return (pattern or rng.choice(PATTERNS)).format(*values)


def random_native_digits(script: str, rng: Random) -> str:
    digits = "".join(str(rng.randrange(10)) for _ in range(rng.randint(1, 4)))
    return in_native_digits(digits, script)


def has_native_digits(script: str) -> bool:
    return script in NATIVE_ZEROS


def in_native_digits(text: str, script: str) -> str:
    return text.translate({ord(str(digit)): NATIVE_ZEROS[script] + digit for digit in range(10)})
