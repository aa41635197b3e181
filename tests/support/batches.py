"""Loopback stand-ins for OpenAI's and Anthropic's batch APIs.

    with OpenAIBatches(lambda body: '{"winner": "A"}') as server:
        ...  # judge: {provider: server.provider, base_url: server.url}

`answer` maps a request body to the reply's text, to (status, error type, message), or to None for
a request that expires. Direct calls are answered too, so that one server can also calibrate.
"""

import json
import re
import threading
from email import message_from_bytes
from email.policy import HTTP
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

NOT_FOUND = 404, {"error": {"type": "not_found_error", "message": "Not found"}}


def chat_completion(text, model):
    message = {"role": "assistant", "content": text}
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 1,
        "model": model,
        "choices": [{"index": 0, "finish_reason": "stop", "message": message}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120},
    }


def anthropic_message(text, model):
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": [{"type": "text", "text": text}],
        "stop_reason": "end_turn",
        "usage": {"input_tokens": 100, "output_tokens": 20},
    }


def jsonl(rows):
    # Backwards, because neither provider keeps the order.
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows[::-1]).encode()


class _Batches:
    def __init__(self, answer):
        self.answer = answer
        self.running = False  # while true, no batch ends
        self.model = None  # the served model; the requested one if None
        self.batches = {}  # id: {key: body}. Delete one to lose it.
        self.state = {}  # overrides fields of every batch's status
        self.direct = []  # the bodies of calls outside a batch
        self.requests = []  # (method, path, headers)
        self._results = {}
        self._created = 0

    def __enter__(self):
        fake = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def respond(self):
                body = self.rfile.read(int(self.headers.get("content-length", 0)))
                fake.requests.append((self.command, self.path, self.headers))
                status, reply = fake.route(f"{self.command} {self.path}", self.headers, body)
                reply = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
                self.send_response_only(status)
                self.send_header("content-type", "application/json")
                self.send_header("content-length", str(len(reply)))
                self.end_headers()
                self.wfile.write(reply)

            do_GET = do_POST = respond  # noqa: N815

        class Server(ThreadingHTTPServer):
            request_queue_size = 512

        self._server = Server(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def reply(self, body):
        answer = self.answer(body)
        if answer is None:
            return None, None
        if isinstance(answer, str):
            return 200, self.wrap(answer, self.model or body["model"])
        status, kind, message = answer
        return status, {"type": "error", "error": {"type": kind, "message": message}}

    def call(self, body):
        self.direct.append(json.loads(body))
        return self.reply(json.loads(body))

    def start(self, requests):
        keys = [key for key, _ in requests]
        if len(set(keys)) < len(keys) or not all(re.fullmatch(self.key, key) for key in keys):
            return 400, {"error": {"type": "invalid_request_error", "message": "Bad custom_id"}}
        self._created += 1
        name = f"batch_{self._created}"
        self.batches[name] = dict(requests)
        return 200, self.status(name, ended=False)

    def poll(self, name):
        if name not in self.batches:
            return NOT_FOUND
        return 200, self.status(name, ended=not self.running) | self.state

    def results(self, name):
        if name not in self._results:
            requests = self.batches[name].items()
            self._results[name] = [(key, *self.reply(body)) for key, body in requests]
        return self._results[name]


class OpenAIBatches(_Batches):
    provider, key, wrap = "openai", ".+", staticmethod(chat_completion)

    def __init__(self, answer):
        super().__init__(answer)
        self.files = {}

    def route(self, request, headers, body):
        match request.split("/"):
            case ["POST ", "v1", "chat", "completions"]:
                return self.call(body)
            case ["POST ", "v1", "files"]:
                head = f"content-type: {headers['content-type']}\r\n\r\n".encode()
                form = {
                    part.get_param("name", header="content-disposition"): part.get_payload(
                        decode=True
                    )
                    for part in message_from_bytes(head + body, policy=HTTP).iter_parts()
                }
                assert form["purpose"] == b"batch"
                self.files[name := f"file-{len(self.files)}"] = form["file"]
                return 200, {"id": name, "object": "file"}
            case ["POST ", "v1", "batches"]:
                batch = json.loads(body)
                lines = list(map(json.loads, self.files[batch["input_file_id"]].splitlines()))
                assert batch["completion_window"] == "24h"
                assert {(one["method"], one["url"]) for one in lines} == {
                    ("POST", batch["endpoint"])
                }
                return self.start([(line["custom_id"], line["body"]) for line in lines])
            case ["GET ", "v1", "batches", name]:
                return self.poll(name)
            case ["GET ", "v1", "files", name, "content"] if name in self.files:
                return 200, self.files[name]
        return NOT_FOUND

    def status(self, name, ended):
        files = {}
        for key, status, body in self.results(name) if ended else ():
            line = {"custom_id": key, "response": None, "error": None}
            if status:
                line["response"] = {"status_code": status, "body": body}
            else:
                line["error"] = {"code": "batch_expired", "message": "Not run in time."}
            files.setdefault("output" if status == 200 else "error", []).append(line)
        self.files |= {f"{name}-{kind}": jsonl(lines) for kind, lines in files.items()}
        return {
            "id": name,
            "object": "batch",
            "endpoint": "/v1/chat/completions",
            "input_file_id": "file-0",
            "completion_window": "24h",
            "created_at": 1,
            "status": "completed" if ended else "in_progress",
        } | {f"{kind}_file_id": f"{name}-{kind}" for kind in files}


class AnthropicBatches(_Batches):
    provider, key, wrap = "anthropic", "[a-zA-Z0-9_-]{1,64}", staticmethod(anthropic_message)

    def route(self, request, headers, body):
        assert headers["anthropic-version"]
        match request.split("/"):
            case ["POST ", "v1", "messages"]:
                return self.call(body)
            case ["POST ", "v1", "messages", "batches"]:
                requests = json.loads(body)["requests"]
                return self.start([(one["custom_id"], one["params"]) for one in requests])
            case ["GET ", "v1", "messages", "batches", name]:
                return self.poll(name)
            case ["GET ", "v1", "messages", "batches", name, "results"] if name in self.batches:
                return 200, jsonl([self.line(*result) for result in self.results(name)])
        return NOT_FOUND

    def line(self, key, status, body):
        results = {None: {"type": "expired"}, 200: {"type": "succeeded", "message": body}}
        return {"custom_id": key, "result": results.get(status, {"type": "errored", "error": body})}

    def status(self, name, ended):
        counts = ("processing", "succeeded", "errored", "canceled", "expired")
        return {
            "id": name,
            "type": "message_batch",
            "created_at": "2027-01-01T00:00:00Z",
            "expires_at": "2027-01-02T00:00:00Z",
            "request_counts": dict.fromkeys(counts, 0),
            "processing_status": "ended" if ended else "in_progress",
            "results_url": f"{self.url}/messages/batches/{name}/results" if ended else None,
        }
