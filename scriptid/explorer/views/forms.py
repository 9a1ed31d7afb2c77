"""What the browser's JavaScript sends, in addresses and in corrections."""

from typing import Any

from pydantic import BaseModel, Field

from scriptid.errors import UsageError


class SoughtText(BaseModel):
    """The text of a search, which is marked on the page."""

    text: str = ""
    partial: bool = False  # whether parts of words match


class PageAddress(SoughtText):
    """A page by its document and number, with any text to mark on it."""

    document: str
    page: int = Field(ge=1, lt=2**31)


class Step(BaseModel):
    """One correction: the labels that a person gives, or an earlier step of theirs to `undo`."""

    # A random name from the browser, so that a step which is sent twice is stored only once
    step: str = Field(pattern="^[0-9a-f]{32}$")
    undo: str | None = None
    script: str | None = None
    handwritten: bool | None = None
    rotation: int | None = None
    author: str = Field("", max_length=100)

    def arguments(self) -> dict[str, Any]:
        """Return the step as keyword arguments of `correct`."""
        labels = self.model_dump(include={"script", "handwritten", "rotation"}, exclude_none=True)
        if not labels and not self.undo:
            raise UsageError("The step says nothing, and names no step to undo.")
        author = self.author.strip() or None
        return labels | {"step": self.step, "undo": self.undo, "author": author}


class SeenPage(BaseModel):
    """A page as the person saw it. Their step is refused if it has changed since."""

    document: str
    page: int
    page_id: str
    content: str | None
    revision: str | None
    model: str | None
    corrected: bool


class SeenLine(BaseModel):
    """The line that a step is about, as the person saw it."""

    x: int
    y: int
    width: int
    height: int
    order: int


class PageStep(Step, SoughtText):
    """A step on one page, or on one `line` of it."""

    seen: SeenPage
    line: SeenLine | None = None

    def address(self) -> PageAddress:
        return PageAddress(
            document=self.seen.document, page=self.seen.page, text=self.text, partial=self.partial
        )


class RangeStep(Step):
    """A step on a range of a document's pages."""

    document: str
    pages: str  # such as "3-40" or "all"
    version: str  # a digest of the document's pages as the person saw them


class Draw(BaseModel):
    """A request for more pages in the random sample."""

    pages: int = Field(ge=1, le=100_000)
