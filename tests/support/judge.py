"""A loopback OpenAI-compatible judge, on raw sockets so that it can also misbehave."""

import asyncio
import json
import re
import threading
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

_ANSWER = re.compile(r"<answer(?:_[AB])? (\w{8})>\n(.*?)\n</answer(?:_[AB])? \1>", re.DOTALL)
_QUALITY = re.compile(r"quality (\d)")


def answer(name, quality):
    """An output whose worth the judge below can read."""
    return f"Answer {name} of quality {quality}."


@dataclass
class Asked:
    body: dict
    headers: dict

    @property
    def prompt(self):
        return "\n".join(_text(message["content"]) for message in self.body["messages"])

    @property
    def answers(self):
        """In the order shown."""
        return [text for _, text in _ANSWER.findall(_text(self.body["messages"][-1]["content"]))]

    @property
    def qualities(self):
        found = (_QUALITY.search(text) for text in self.answers)
        return [int(match[1]) if match else -1 for match in found]

    def mentions(self, name):
        return any(f"Answer {name} " in text for text in self.answers)

    def reply(self, verdict, **by_criterion):
        """The JSON that the prompt asks for."""
        shape = json.loads(_text(self.body["messages"][0]["content"]).rsplit("\n", 1)[1])
        for name, value in shape.items():
            if isinstance(value, dict):
                shape[name] = {
                    "explanation": "So it is.",
                    "verdict": by_criterion.get(name, verdict),
                }
            else:
                shape[name] = verdict if name == "winner" else "So it is, overall."
        return json.dumps(shape)


@dataclass
class Says:
    """A completion with this text."""

    content: str | None
    finish: str = "stop"
    model: str | None = None
    headers: dict = field(default_factory=dict)
    delay: float = 0
    extra: dict = field(default_factory=dict)  # further fields of the message


@dataclass
class Http:
    """Any response at all."""

    status: int
    body: str | dict = field(default_factory=lambda: {"error": {"message": "It broke."}})
    headers: dict = field(default_factory=dict)


@dataclass
class Socket:
    """Takes over the connection, which is then dropped."""

    act: Callable[[asyncio.StreamWriter], Awaitable[None]]


async def _reset(writer):
    writer.transport.abort()


async def _hang(_writer):
    await asyncio.sleep(30)


async def _trickle(writer):
    writer.write(b"HTTP/1.1 200 OK\r\ncontent-length: 99999\r\n\r\n")
    for _ in range(1500):
        writer.write(b" ")
        await writer.drain()
        await asyncio.sleep(0.02)


RESET, HANG, TRICKLE = Socket(_reset), Socket(_hang), Socket(_trickle)


def fair(asked):
    """The higher quality wins. Alone, an output passes from quality 1."""
    if len(asked.qualities) == 1:
        return "pass" if asked.qualities[0] > 0 else "fail"
    first, second = asked.qualities
    return "tie" if first == second else "A" if first > second else "B"


class FakeJudge:
    """Set `decide` to a function from Asked to a verdict, Says, Http or Socket."""

    def __init__(self):
        self.decide, self.model, self.latency = fair, "umpire-1", 0
        self.asked = []
        self.in_flight = self.most_in_flight = 0
        ready = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve(ready)), daemon=True)
        self._thread.start()
        ready.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()

    async def _serve(self, ready):
        self._loop, self._stop = asyncio.get_running_loop(), asyncio.Event()
        server = await asyncio.start_server(self._connection, "127.0.0.1", 0, backlog=1024)
        self.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"
        ready.set()
        await self._stop.wait()
        server.close()
        await asyncio.sleep(0)

    async def _connection(self, reader, writer):
        try:
            while await self._exchange(reader, writer):
                pass
        except (OSError, asyncio.IncompleteReadError, asyncio.CancelledError):
            pass
        finally:
            writer.transport.abort()

    async def _exchange(self, reader, writer):
        lines = (await reader.readuntil(b"\r\n\r\n")).decode().split("\r\n")[1:-2]
        headers = {name.lower(): value for name, value in (x.split(": ", 1) for x in lines)}
        body = await reader.readexactly(int(headers["content-length"]))
        asked = Asked(json.loads(body), headers)
        self.asked.append(asked)
        response = self.decide(asked)
        if isinstance(response, Socket):
            await response.act(writer)
            return False
        if isinstance(response, str):
            response = Says(asked.reply(response))
        if isinstance(response, Says):
            self.in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self.in_flight)
            if self.latency + response.delay:
                await asyncio.sleep(self.latency + response.delay)
            self.in_flight -= 1
            response = Http(200, self._completion(response, len(body)), response.headers)
        text = response.body if isinstance(response.body, str) else json.dumps(response.body)
        fields = {"content-type": "application/json", "content-length": len(text.encode())}
        head = "".join(
            f"{name}: {value}\r\n" for name, value in (fields | response.headers).items()
        )
        writer.write(f"HTTP/1.1 {response.status} Status\r\n{head}\r\n{text}".encode())
        return True

    def _completion(self, says, size):
        message = {"role": "assistant", "content": says.content, **says.extra}
        return {
            "id": "completion",
            "object": "chat.completion",
            "created": 1,
            "model": says.model or self.model,
            "choices": [{"index": 0, "finish_reason": says.finish, "message": message}],
            "usage": {
                "prompt_tokens": size // 4,
                "completion_tokens": 40,
                "total_tokens": size // 4 + 40,
            },
        }


def _text(content):
    return content if isinstance(content, str) else "\n".join(part["text"] for part in content)
