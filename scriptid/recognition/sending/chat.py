"""One request to a server that has OpenAI's chat protocol, such as vLLM, llama.cpp or Ollama."""

import base64
import json
import os
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import requests
from urllib3.exceptions import HTTPError, InvalidHeader, ReadTimeoutError
from urllib3.util import Retry

from scriptid.errors import ScriptidError
from scriptid.recognition.routes import Route

TRIES = 5
FIRST_PAUSE = 1.0  # seconds. It doubles with each try, unless the server names a time
LONGEST_PAUSE = 120.0  # a server that asks for more is better left until another run
CONNECT_SECONDS = 20.0
MOST_BYTES = 4 * 1024**2  # of an answer
PART_BYTES = 64 * 1024
COMPLAINT_LENGTH = 200  # characters of a failure's cause
BUSY = {408, 429, 500, 502, 503, 504}  # statuses that say that nothing was done, and may pass


class NoAnswer(ScriptidError):
    """The server gave no completion, so a later run asks again."""


@dataclass(frozen=True)
class Completion:
    text: str
    is_cut_off: bool
    is_refused: bool


def complete(route: Route, prompt: str, jpeg: bytes, max_tokens: int) -> Completion:
    """Ask about one picture. A request that may have been carried out is not made again."""
    picture = f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
    content = [
        {"type": "image_url", "image_url": {"url": picture}},
        {"type": "text", "text": prompt},
    ]
    request = {
        "model": route.model[0],
        "messages": [{"role": "user", "content": content}],
        "temperature": 0,
        "max_tokens": max_tokens,
    }
    key = _key(route)
    try:
        return _completion(_ask(route, request, key))
    except NoAnswer as error:
        cause = " ".join(str(error).replace(key, "***").split()) if key else str(error)
        raise NoAnswer(f"{route.name} {cause[:COMPLAINT_LENGTH]}") from None


def _key(route: Route) -> str | None:
    """Return the server's key from the environment, or None if its route names no variable."""
    if not route.api_key_env:
        return None
    key = os.environ.get(route.api_key_env, "").strip()
    if not (key and key.isascii() and key.isprintable()):
        raise NoAnswer(f"{route.name} needs its key in the variable {route.api_key_env}")
    return key


def _ask(route: Route, request: dict[str, Any], key: str | None) -> bytes:
    """Return the body of the server's answer. While it is busy, wait and ask again."""
    deadline = time.monotonic() + route.timeout
    for tries in range(1, TRIES + 1):
        response, body = _post(route, request, key, deadline)
        if response.status_code == 200:
            return body
        error = _error_in(body)
        complaint = (
            f"answers HTTP {response.status_code}: {error.get('message') or response.reason}"
        )
        if response.status_code == 400 and _adapt(request, error.get("param")):
            continue
        has_no_credit = error.get("code") == "insufficient_quota"  # which comes as 429 too
        if response.status_code not in BUSY or has_no_credit or tries == TRIES:
            break
        pause = _asked_pause(response) or FIRST_PAUSE * 2 ** (tries - 1)
        if pause > min(LONGEST_PAUSE, deadline - time.monotonic()):
            raise NoAnswer(f"asks to wait {pause:.0f} s, and {complaint}")
        time.sleep(pause)
    raise NoAnswer(complaint)


def _adapt(request: dict[str, Any], refused: object) -> bool:
    """Change the request so that it lacks the `refused` parameter, and say whether that was done.

    OpenAI's reasoning models refuse two parameters that other servers need.
    """
    if refused not in ("max_tokens", "temperature") or refused not in request:
        return False
    value = request.pop(str(refused))
    if refused == "max_tokens":
        request["max_completion_tokens"] = value
    return True


def _post(
    route: Route, request: dict[str, Any], key: str | None, deadline: float
) -> tuple[requests.Response, bytes]:
    """Send the request once, and read the whole answer before the `deadline`."""

    def authorise(prepared: requests.PreparedRequest) -> requests.PreparedRequest:
        """As `auth`, this also keeps a password in ~/.netrc from being sent."""
        if key:
            prepared.headers["Authorization"] = f"Bearer {key}"
        return prepared

    too_slow = NoAnswer(f"gave no answer in {route.timeout:g} seconds")
    seconds = max(deadline - time.monotonic(), 0.001)
    body = b""
    try:
        with requests.post(
            f"{route.url}/chat/completions",
            json=request,
            auth=authorise,
            timeout=(min(CONNECT_SECONDS, seconds), seconds),
            allow_redirects=False,  # a page goes only where its route says
            stream=True,
        ) as response:
            while part := response.raw.read1(PART_BYTES, decode_content=True):
                body += part
                if time.monotonic() > deadline:
                    raise too_slow
                if len(body) > MOST_BYTES:
                    raise NoAnswer(f"answers with more than {MOST_BYTES:,} bytes")
            return response, body
    except (requests.ReadTimeout, ReadTimeoutError) as error:
        raise too_slow from error
    except (requests.RequestException, HTTPError) as error:
        raise NoAnswer(f"does not answer ({type(error).__name__})") from error


def _asked_pause(response: requests.Response) -> float | None:
    """Return the seconds that the server asks us to wait, if it says."""
    with suppress(KeyError, ValueError):
        return max(float(response.headers["retry-after-ms"]) / 1000, 0)
    with suppress(KeyError, ValueError):  # HTTP allows no fraction, but servers send one
        return max(float(response.headers["Retry-After"]), 0)
    with suppress(KeyError, InvalidHeader):
        return Retry().parse_retry_after(response.headers["Retry-After"])
    return None


def _error_in(body: bytes) -> dict[str, Any]:
    with suppress(ValueError, KeyError, TypeError):
        error = json.loads(body)["error"]
        return error if isinstance(error, dict) else {"message": error}
    return {}


def _completion(body: bytes) -> Completion:
    try:
        choice = json.loads(body)["choices"][0]
        message = choice["message"]
        reason = choice.get("finish_reason")
        return Completion(
            text=(message.get("content") or "").encode(errors="replace").decode(),
            is_cut_off=reason == "length",
            is_refused=bool(message.get("refusal")) or reason == "content_filter",
        )
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        said = _error_in(body).get("message") or body.decode(errors="replace")
        raise NoAnswer(f"answers with something that is no chat completion: {said!r}") from error
