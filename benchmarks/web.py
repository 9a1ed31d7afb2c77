"""The web page's speed: python -m benchmarks.web LARGE [--review INDEX]

LARGE is an index from `benchmarks.scale`. Each figure is the slowest of three, with the files in
the system's cache. INDEX is one of real scans with ten doubtful pages or more, and is not changed.
"""

import argparse
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import median

import httpx2
from playwright.sync_api import sync_playwright

from benchmarks.scale import RARE
from tests.explorer.conftest import QUIET
from tests.runs import Command
from tests.servers import free_port, is_listening, wait_for

VIEWS = (
    "/",
    "/documents",
    "/documents?screen=400",
    "/document?document=0000777.zip",
    "/search",
    "/search?screen=99999",
    f"/search?script={RARE}",
    "/search?name=0000777",
    "/page?document=0000777.zip&page=250",
    "/api/queue?reviewer=a",
    "/changes",
)
LOOK_MILLISECONDS = 700  # that a quick reviewer spends on a page
# Presses the key for the next page, and returns the seconds until that page has been drawn.
TIME_TO_NEXT = """async () => {
    const [start, before] = [performance.now(), document.querySelector(".shown")];
    document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "ArrowRight", bubbles: true}));
    while (document.querySelector(".shown") === before) await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
    return (performance.now() - start) / 1000;
}"""


@contextmanager
def served(index: str) -> Iterator[str]:
    """Serve an index for the length of the block, and give its address."""
    port = free_port()
    with Command("serve", index, "--port", port, "--no-token"):
        wait_for(lambda: is_listening(port))
        yield f"http://127.0.0.1:{port}"


def times_to_next(url: str) -> list[float]:
    """Step through ten pages of review, and return how long each of the last nine took to show."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium-headless-shell"), args=QUIET
        )
        tab = browser.new_page()
        tab.goto(f"{url}/review")
        tab.locator(".shown").wait_for()
        times = []
        for _ in range(9):
            tab.wait_for_timeout(LOOK_MILLISECONDS)
            times.append(tab.evaluate(TIME_TO_NEXT))
        return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("large")
    parser.add_argument("--review")
    options = parser.parse_args()
    with served(options.large) as url, httpx2.Client(base_url=url, timeout=60) as client:
        for view in VIEWS:
            responses = [client.get(view).raise_for_status() for _ in range(3)]
            seconds = max(response.elapsed.total_seconds() for response in responses)
            print(f"{view}: {seconds:.2f} s", flush=True)
    if options.review:
        with served(options.review) as url:
            times = times_to_next(url)
        print(f"The next page in review: {median(times):.3f} s, and at most {max(times):.3f}")


if __name__ == "__main__":
    main()
