"""Calls the user's function on each line of input, and answers each with a line of JSON.

It runs as a script in the user's own Python, so it imports only the standard library.
"""

from __future__ import annotations

import asyncio
import dataclasses
import functools
import importlib
import inspect
import json
import os
import queue
import signal
import sys
import threading
import time
import traceback
from pathlib import Path
from typing import Any, TextIO


def load(target: str) -> Any:
    module, _, name = target.rpartition(":")
    # This folder's modules would hide the user's own `model` or `system`.
    here = Path(__file__).resolve().parent
    sys.path[:] = [str(Path.cwd()), *(path for path in sys.path if Path(path).resolve() != here)]
    if module.endswith(".py"):
        path = Path(module).resolve(strict=True)
        top, module = path.parent, path.stem
        while (top / "__init__.py").is_file():
            top, module = top.parent, f"{top.name}.{module}"
        sys.path.insert(0, str(top))
    function = functools.reduce(getattr, name.split("."), importlib.import_module(module))
    if not callable(function):
        raise TypeError(f"{name} is not a function")
    return function


def plain(value: Any) -> Any:
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    raise TypeError(f"the function returned a {type(value).__name__}, which is not JSON")


def failure(error: Exception) -> str:
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if frame.filename != __file__ and frame.filename.startswith(str(Path.cwd()))
    ]
    place = f" at {os.path.relpath(frames[-1].filename)}:{frames[-1].lineno}" if frames else ""
    return json.dumps({"error": f"{type(error).__name__}{place}: {error}"[:4000]})


def listen(source: TextIO, requests: queue.SimpleQueue[str]) -> None:
    for line in source:
        requests.put(line)
    requests.put("")
    # The gate has finished or was killed. A function that hangs must not outlive it.
    time.sleep(3)
    os.killpg(0, signal.SIGKILL)


def main() -> None:
    # The function may print or read as it likes: the protocol moves to other descriptors.
    source, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    requests: queue.SimpleQueue[str] = queue.SimpleQueue()
    threading.Thread(target=listen, args=(source, requests), daemon=True).start()
    # One loop for all cases, as async clients stay bound to their first.
    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    try:
        function = load(sys.argv.pop())
    except Exception as error:
        print(failure(error), file=replies, flush=True)
        return
    print(json.dumps({"value": None}), file=replies, flush=True)
    while line := requests.get():
        try:
            value = function(json.loads(line))
            if inspect.isawaitable(value):
                value = loop.run_until_complete(value)
            reply = json.dumps({"value": value}, default=plain)
        except Exception as error:
            reply = failure(error)
        print(reply, file=replies, flush=True)


if __name__ == "__main__":
    main()
