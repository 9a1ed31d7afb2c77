"""The engine `openai`: shows a vision-language model some lines of a page, and takes its text."""

from collections import Counter
from collections.abc import Mapping, Sequence

import cv2
import numpy as np
from iso639 import Lang

from scriptid.execution import allow
from scriptid.recognition.reading import language_id, languages
from scriptid.recognition.reading.recogniser import GRACE
from scriptid.recognition.routes import Route
from scriptid.recognition.sending import answers, chat
from scriptid.recognition.sending.placing import placed
from scriptid.recognition.sending.steps import Step
from scriptid.records import Page, Region
from scriptid.scripts import NO_SCRIPT, UNKNOWN, english_name
from scriptid.transcripts import TextLine

PROMPT = (
    "Transcribe the text in this image exactly as it is written. Do not translate, correct or "
    "describe it. Give one line for each line of the page, in reading order, with an empty line "
    "between paragraphs, and nothing else."
)
LONGEST_SIDE = 2048  # pixels. Servers reduce a larger picture anyway, or refuse it
MARGIN = 0.5  # heights of a line, around the lines that are shown
# A limit keeps an answer that loops cheap. A letter of some scripts takes three tokens.
TOKENS_A_CHARACTER = 4
LEAST_TOKENS = 256
MOST_TOKENS = 8192


def read(
    step: Step,
    page: Page,
    regions: Sequence[Region],
    pixels: np.ndarray,
    known: Mapping[str, Sequence[str]],
) -> tuple[list[TextLine], str | None]:
    """Return the text of the step's lines, or else no lines and what was wrong with the answer.

    `regions` are all the page's, and `known` are the languages that it may be in, by script.
    """
    route = step.route
    line_count = sum(region.level == "line" for region in regions)
    has_lines = line_count > 0  # or else the step has one line, which stands for the page
    picture = _only(step.lines, pixels) if line_count > len(step.lines) else pixels
    allow(route.timeout + GRACE)
    completion = chat.complete(
        route,
        prompt=_prompt(route, step.lines, known),
        jpeg=_jpeg(picture, page),
        max_tokens=route.max_tokens or (_tokens_for(step.lines) if has_lines else MOST_TOKENS),
    )
    if problem := answers.problem_with(completion, step.lines, has_lines):
        return [], problem
    texts = placed(answers.transcription(completion.text), step.lines)
    pairs = [(line, text) for line, text in zip(step.lines, texts, strict=True) if text]
    language_of = {}
    for script in {line.script for line, _ in pairs}:
        in_script = " ".join(text for line, text in pairs if line.script == script)
        candidates = known.get(script) or languages.languages_of(script)
        language_of[script] = language_id.likeliest(in_script, candidates)
    text_lines = [
        TextLine.of(line, text=text, language=language_of[line.script], engine=route.engine)
        for line, text in pairs
    ]
    return text_lines, None


def _tokens_for(lines: Sequence[Region]) -> int:
    tokens = LEAST_TOKENS + TOKENS_A_CHARACTER * answers.expected_characters(lines)
    return min(int(tokens), MOST_TOKENS)


def _prompt(route: Route, lines: Sequence[Region], known: Mapping[str, Sequence[str]]) -> str:
    """Return the route's prompt, with the names of the lines' scripts and languages.

    They take the place of {script} and {language}. A prompt with neither is followed by them.
    """
    counts = Counter(line.script for line in lines if line.script not in (NO_SCRIPT, UNKNOWN))
    scripts = [script for script, _ in counts.most_common()]
    codes = [code for script in scripts for code in known.get(script) or _sole_language(script)]
    script_names = " and ".join(map(english_name, scripts))
    language_names = " or ".join(Lang(code).name for code in dict.fromkeys(codes))
    prompt = route.prompt or PROMPT
    if "{script}" in prompt or "{language}" in prompt:
        prompt = prompt.replace("{script}", script_names or "unknown")
        return prompt.replace("{language}", language_names or "unknown")
    if script_names:
        prompt += f" The script is {script_names}."
    if language_names:
        prompt += f" The language is {language_names}."
    return prompt


def _sole_language(script: str) -> Sequence[str]:
    codes = languages.languages_of(script)
    return codes if len(codes) == 1 else ()


def _only(lines: Sequence[Region], pixels: np.ndarray) -> np.ndarray:
    """Return the part of a page that has these lines, with the other routes' text blanked out."""
    is_shown = np.zeros(pixels.shape, bool)
    for line in lines:
        margin = round(MARGIN * min(line.width, line.height))
        rows = slice(max(line.y - margin, 0), line.y + line.height + margin)
        is_shown[rows, max(line.x - margin, 0) : line.x + line.width + margin] = True
    x, y, width, height = cv2.boundingRect(is_shown.view(np.uint8))
    paper = np.uint8(np.median(pixels[::8, ::8]))
    return np.where(is_shown, pixels, paper)[y : y + height, x : x + width]


def _jpeg(picture: np.ndarray, page: Page) -> bytes:
    """Return the picture upright, and no larger than `LONGEST_SIDE`."""
    if (scale := LONGEST_SIDE / max(picture.shape)) < 1:
        size = [max(round(side * scale), 1) for side in picture.shape[::-1]]
        picture = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
    upright = np.ascontiguousarray(np.rot90(picture, (page.rotation or 0) // 90))
    return cv2.imencode(".jpg", upright, (cv2.IMWRITE_JPEG_QUALITY, 90))[1].tobytes()
