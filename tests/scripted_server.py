"""An OpenAI-compatible server on loopback that answers from a script and records what it was sent."""

import json
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

USAGE = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}


@dataclass
class Say:
    """A text, or a dict that is sent as JSON. `finish="length"` is a reply that was cut off."""

    text: str | dict | None = None
    delay: float = 0
    finish: str = "stop"
    refusal: str | None = None


@dataclass
class Call:
    """A tool call. Arguments given as text are sent as they are, so they may be malformed."""

    name: str
    arguments: dict | str = "{}"


@dataclass
class Fail:
    status: int = 500
    message: str = "scripted failure"
    retry_after: float | None = 0


@dataclass
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def messages(self):
        return self.body["messages"]

    @property
    def text(self):
        return "\n".join(str(message.get("content") or "") for message in self.messages)

    @property
    def last(self):
        return self.messages[-1]["content"]

    @property
    def schema_name(self):
        return self.body.get("response_format", {}).get("json_schema", {}).get("name")

    @property
    def tool_names(self):
        return [tool["function"]["name"] for tool in self.body.get("tools", ())]


class ScriptedServer:
    """Gives `replies` in order, and then `default`.

    A reply is a text, a dict, a Say, a Call, a list of Calls, a Fail, or a function from the Request to one of these.
    """

    def __init__(self, *replies, default=None):
        self.default = default
        self.requests = []
        self.most_at_once = 0
        self._replies = deque(replies)
        self._in_hand = 0
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self._http = _Server(("127.0.0.1", 0), _Handler)
        self._http.script = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._http.shutdown()
        self._http.server_close()

    def add(self, *replies):
        self._replies.extend(replies)

    def model(self, name="scripted"):
        from cr_refiner.chains.models import chat_model

        return chat_model(name, self.url)

    def answer(self, request):
        with self._lock:
            self.requests.append(request)
            reply = self._replies.popleft() if self._replies else self.default
            self._in_hand += 1
            self.most_at_once = max(self.most_at_once, self._in_hand)
        try:
            reply = reply(request) if callable(reply) else reply
            self._closing.wait(getattr(reply, "delay", 0))
        finally:
            with self._lock:
                self._in_hand -= 1
        return Fail(400, "the script has no reply left") if reply is None else reply


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        script = self.server.script
        reply = script.answer(Request(self.path, {name.lower(): value for name, value in self.headers.items()}, body))
        if isinstance(reply, Fail):
            wait = {} if reply.retry_after is None else {"Retry-After": str(reply.retry_after)}
            return self._send(json.dumps({"error": {"message": reply.message}}), reply.status, wait)
        message, finish = _message(reply, len(script.requests))
        head = {"id": f"reply-{len(script.requests)}", "created": 0, "model": body["model"]}
        if body.get("stream"):
            events = [json.dumps(head | chunk) for chunk in _chunks(message, finish)] + ["[DONE]"]
            return self._send("".join(f"data: {event}\n\n" for event in events), kind="text/event-stream")
        choice = {"index": 0, "message": message, "finish_reason": finish}
        return self._send(json.dumps(head | {"object": "chat.completion", "choices": [choice], "usage": USAGE}))

    def _send(self, text, status=200, headers=None, kind="application/json"):
        data = text.encode()
        with suppress(ConnectionError):  # A client that timed out has gone.
            self.send_response(status)
            for name, value in {"Content-Type": kind, "Content-Length": len(data), **(headers or {})}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass


def _as_text(value):
    return json.dumps(value) if isinstance(value, dict) else value


def _message(reply, number):
    if isinstance(reply, Call | list):
        calls = [
            {
                "index": index,
                "id": f"call-{number}-{index}",
                "type": "function",
                "function": {"name": call.name, "arguments": _as_text(call.arguments)},
            }
            for index, call in enumerate(reply if isinstance(reply, list) else [reply])
        ]
        return {"role": "assistant", "content": None, "tool_calls": calls}, "tool_calls"
    say = reply if isinstance(reply, Say) else Say(reply)
    return {"role": "assistant", "content": _as_text(say.text), "refusal": say.refusal}, say.finish


def _chunks(message, finish):
    text = message["content"] or ""
    deltas = [message | {"content": ""}] + [{"content": text[start : start + 4]} for start in range(0, len(text), 4)]
    choices = [{"delta": delta, "finish_reason": None} for delta in deltas] + [{"delta": {}, "finish_reason": finish}]
    for choice in choices:
        yield {"object": "chat.completion.chunk", "choices": [{"index": 0} | choice]}
    yield {"object": "chat.completion.chunk", "choices": [], "usage": USAGE}
