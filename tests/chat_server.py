"""A mock of OpenAI's chat protocol on loopback.

Every request and every completion is held against the types of OpenAI's own library, which are
generated from the protocol's specification.
"""

import json
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from openai.types.chat import ChatCompletion, ChatCompletionContentPartParam
from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming
from pydantic import TypeAdapter

_PARTS = TypeAdapter(list[ChatCompletionContentPartParam])


@dataclass
class Reply:
    body: bytes
    status: int = 200
    headers: dict = field(default_factory=dict)
    seconds: float = 0  # before it starts
    drip: float = 0  # seconds before each byte


def completion(text, finish_reason="stop", refusal=None):
    message = {"role": "assistant", "content": text, "refusal": refusal}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    fields = {"id": "1", "object": "chat.completion", "created": 0, "model": "m"}
    return Reply(ChatCompletion(**fields, choices=[choice]).model_dump_json().encode())


def error(status, message, headers=None, **fields):
    body = {"error": {"message": message, "type": "error", "param": None, "code": None} | fields}
    return Reply(json.dumps(body).encode(), status, headers or {})


class ChatServer(ThreadingHTTPServer):
    """Gives the `replies` in turn, and then the last one again."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.replies = []
        self.requests = []
        self.keys = []
        self.times = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client that has given up closes its connection."""

    @property
    def prompts(self):
        return [request["messages"][0]["content"][1]["text"] for request in self.requests]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        assert self.path == "/v1/chat/completions"
        assert request.keys() <= CompletionCreateParamsNonStreaming.__annotations__.keys()
        for message in request["messages"]:
            assert _PARTS.validate_python(message["content"]) == message["content"]
        server.requests.append(request)
        server.keys.append(self.headers["Authorization"])
        server.times.append(time.monotonic())
        reply = server.replies.pop(0) if len(server.replies) > 1 else server.replies[0]
        time.sleep(reply.seconds)
        self.send_response(reply.status)
        for name, value in {"Content-Length": len(reply.body), **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        size = 1 if reply.drip else len(reply.body) or 1
        for start in range(0, len(reply.body), size):
            time.sleep(reply.drip)
            self.wfile.write(reply.body[start : start + size])

    def log_message(self, *_):
        pass
