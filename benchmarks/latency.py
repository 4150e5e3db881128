"""A TCP relay on loopback that adds a delay, at little cost in CPU."""

import asyncio
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress


@contextmanager
def delayed(endpoint: str, seconds: float) -> Iterator[str]:
    """The URL of a relay to a local `endpoint`. What a client sends arrives `seconds` later."""
    port, loop = int(endpoint.rpartition(":")[2]), asyncio.new_event_loop()

    async def pump(source: asyncio.StreamReader, sink: asyncio.StreamWriter, delay: float) -> None:
        with suppress(OSError):
            while data := await source.read(1 << 20):
                loop.call_later(delay, sink.write, data)
        loop.call_later(delay, sink.close)

    async def relay(request: asyncio.StreamReader, client: asyncio.StreamWriter) -> None:
        answer, server = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(pump(request, server, seconds), pump(answer, client, 0))

    listener = loop.run_until_complete(asyncio.start_server(relay, "127.0.0.1", 0, backlog=1024))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    try:
        yield f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}"
    finally:
        loop.call_soon_threadsafe(listener.close)
