"""Listening in on a connection, to see the JSON-RPC that the SDK hides."""

import contextlib
from collections.abc import AsyncIterator, Callable
from typing import Any

import anyio

OnMessage = Callable[[str, dict[str, Any]], object]


@contextlib.asynccontextmanager
async def tapped(transport: Any, on_message: OnMessage) -> AsyncIterator[Any]:
    """The same transport, with `on_message` told of everything that passes."""

    async def forward(source: Any, target: Any, direction: str) -> None:
        with contextlib.suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
            async with target:
                async for item in source:
                    if not isinstance(item, Exception):  # a line that was not a message
                        options = {"by_alias": True, "exclude_unset": True}
                        on_message(direction, item.message.model_dump(mode="json", **options))
                    await target.send(item)

    to_client, incoming = anyio.create_memory_object_stream[Any]()
    outgoing, from_client = anyio.create_memory_object_stream[Any]()
    async with transport as (read, write), from_client, anyio.create_task_group() as tasks:
        tasks.start_soon(forward, read, to_client, "received")
        tasks.start_soon(forward, from_client, write, "sent")
        yield incoming, outgoing
        tasks.cancel_scope.cancel()
