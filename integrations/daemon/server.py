"""The daemon's loop: it answers the socket, embeds the backlog, and ends when it is idle and unmounted."""

import json
import logging
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import trio

from dhee.integrations import logs
from dhee.integrations.daemon import client, mount_checks
from dhee.integrations.daemon.client import Reply
from dhee.integrations.daemon.maintenance import ROUND, Chores, in_thread
from dhee.integrations.daemon.remote import fetch_models
from dhee.integrations.llm.endpoints import hosted_embedder
from dhee.store import times, upkeep
from dhee.store.database import FILE_NAME, Database
from dhee.store.documents import changes
from dhee.store.errors import DheeError, Invalid, ModelUnavailable
from dhee.store.search.passages import Scope
from dhee.store.settings import Home, Settings
from dhee.store.version import VERSION

if TYPE_CHECKING:
    from dhee.integrations.daemon.live_mount import Mount
    from dhee.store.search.engine import Engine


log = logging.getLogger(__name__)

_LONGEST_REQUEST = 1 << 22
_ANY_VERSION = ("status", "poke", "unmount")  # These must never change their form.


def serve(home: Home, mount_at: str | None = None, on_mounted: Callable[[], None] | None = None) -> None:
    """The caller holds the lock. Given a folder, it mounts there at once, and ends when that is unmounted."""
    logs.write_to(home)
    trio.run(Daemon(home).run, mount_at, on_mounted)
    logging.shutdown()
    sys.stdout.flush()
    os._exit(0)  # A thread may be in the middle of a model or a graph, and has nothing to save.


class Daemon:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.db = Database(home.file(FILE_NAME))
        self._mount: Mount | None = None
        self._mounting = trio.Lock()
        self._started = time.time()
        self._last_used = time.monotonic()
        self._warm = False
        self._chores = Chores(home, self.db)

    @cached_property
    def models(self) -> "Engine":
        from dhee.store.search.engine import Engine

        return Engine(self.home, self.db, partial(hosted_embedder, home=self.home), download=False)

    async def run(self, mount_at: str | None, on_mounted: Callable[[], None] | None) -> None:
        listener = await self._listen()
        try:
            with trio.open_signal_receiver(signal.SIGTERM, signal.SIGINT, signal.SIGHUP) as signals:
                async with trio.open_nursery() as self._tasks:
                    if not mount_at:
                        await self._mount_again()
                    self._tasks.start_soon(trio.serve_listeners, self._converse, [listener])
                    self._tasks.start_soon(self._work)
                    self._tasks.start_soon(self._chores.tend)
                    self._tasks.start_soon(self._chores.sleep_when_idle)
                    self._tasks.start_soon(self._watch, os.stat(self.home.file(client.SOCKET)).st_ino)
                    if mount_at and on_mounted:
                        self._tasks.start_soon(self._hold, mount_at, on_mounted)
                    await anext(signals)
                    self._tasks.cancel_scope.cancel()
        except ExceptionGroup as group:
            raise group.exceptions[0] from None
        finally:
            with suppress(OSError):
                os.unlink(self.home.file(client.SOCKET))

    async def _listen(self) -> trio.SocketListener:
        with suppress(FileNotFoundError):
            os.unlink(self.home.file(client.SOCKET))
        socket = trio.socket.socket(trio.socket.AF_UNIX)
        with client.address(self.home) as path:
            await socket.bind(path)
        os.chmod(self.home.file(client.SOCKET), 0o600)
        socket.listen(256)
        return trio.SocketListener(socket)

    async def _mount_again(self) -> None:
        """A daemon that was killed has left its mount dead. Requests wait meanwhile, so none is told of no mount."""
        folder = self.home.mount_point() or ""
        if await in_thread(lambda: mount_checks.is_dead(folder)):
            try:
                await in_thread(lambda: mount_checks.prepare(self.home, folder))
                await self.mount(folder)
            except DheeError as error:
                log.warning("cannot mount again: %s", error)

    async def _hold(self, folder: str, on_mounted: Callable[[], None]) -> None:
        await self.mount(folder)
        on_mounted()
        if self._mount:
            await self._mount.ended.wait()
        self._tasks.cancel_scope.cancel()

    async def _converse(self, stream: trio.SocketStream) -> None:
        line = b""
        with suppress(trio.BrokenResourceError):
            with trio.move_on_after(10):
                while (
                    not line.endswith(b"\n") and len(line) < _LONGEST_REQUEST and (more := await stream.receive_some())
                ):
                    line += more
            if line.endswith(b"\n"):
                await stream.send_all(json.dumps(await self._answer(line)).encode() + b"\n")

    async def _answer(self, line: bytes) -> Reply:
        operations: dict[str, Callable[..., Any]] = {
            "status": self.status,
            "poke": self.poke,
            "mount": self.mount,
            "unmount": self.unmount,
            "warm": self.warm,
            "nearest": self.nearest,
            "rerank": self.rerank,
            "align": self.align,
            "catch_up": self.catch_up,
        }
        try:
            request = json.loads(line)
            if request["op"] not in _ANY_VERSION and request["version"] != VERSION:
                return {"error": "version", "version": VERSION}
            if request["op"] != "status":
                self._last_used = time.monotonic()
            return dict(await operations[request["op"]](**request.get("arguments", {})))
        except DheeError as error:
            return {"error": "model" if isinstance(error, ModelUnavailable) else "refused", "message": str(error)}
        except Exception as error:  # noqa: BLE001
            return {"error": "unexpected", "message": logs.record(self.home, error)}

    @property
    def _mounted(self) -> "Mount | None":
        return self._mount if self._mount and not self._mount.ended.is_set() else None

    async def status(self) -> Reply:
        folder = self._mounted.folder if self._mounted else None
        return {
            "pid": os.getpid(),
            "version": VERSION,
            "started": times.iso(self._started),
            "mount": folder,
            "warm": self._warm,
        }

    async def poke(self) -> Reply:
        if self._mounted:
            await self._mounted.filesystem.catch_up()
        return {}

    async def mount(self, folder: str) -> Reply:
        from dhee.integrations.daemon.live_mount import Mount

        async with self._mounting:
            if self._mounted and self._mounted.folder != folder:
                raise Invalid(f"the tree is mounted at {self._mounted.folder}; run `dhee unmount` first")
            if not self._mounted:
                mount = Mount(self.home, self.db, await in_thread(lambda: self.models), folder)
                await self._tasks.start(mount.serve)
                self._mount = mount
        return await self.status()

    async def unmount(self) -> Reply:
        async with self._mounting:
            if self._mounted:
                await self._mounted.end()
        return {}

    async def warm(self) -> Reply:
        await in_thread(lambda: self.models.warm())
        self._warm = True
        return await self.status()

    async def nearest(self, query: str, scope: list[Any], limit: int, also: list[int]) -> Reply:
        return (await in_thread(lambda: self.models.nearest(query, Scope._make(scope), limit, also)))._asdict()

    async def rerank(self, query: str, texts: list[str]) -> Reply:
        return {"logits": await in_thread(lambda: self.models.rerank(query, texts))}

    async def align(self, query: str, words: dict[str, float], passages: list[list[str]]) -> Reply:
        return {"lines": await in_thread(lambda: self.models.align(query, words, passages))}

    async def catch_up(self) -> Reply:
        return {"left": await in_thread(lambda: self.models.catch_up())}

    async def _work(self) -> None:
        """Embed what others have written, and everything when the embedder is changed."""
        done, fault, pause = None, "", ROUND
        while True:
            try:
                state = await in_thread(lambda: (changes.position(self.db), self.home.settings()))
                if done and state[1] != done[1]:
                    await in_thread(lambda: fetch_models(self.home.settings()))
                if not self._warm:
                    await self.warm()
                if state != done:
                    while (await self.catch_up())["left"]:
                        self._last_used = time.monotonic()
                    await in_thread(lambda: upkeep.checkpoint(self.db))
                    done, pause = state, ROUND
            except Exception as error:
                if str(error) != fault:
                    log.warning("cannot embed: %s", error, exc_info=not isinstance(error, DheeError))
                fault, pause = str(error), min(2 * pause, 60)  # An endpoint that refuses is not to be hammered.
            await trio.sleep(pause)

    async def _watch(self, socket_inode: int) -> None:
        while True:
            await trio.sleep(ROUND / 2)
            try:
                patience = self.home.settings().daemon_idle_seconds
            except DheeError:
                patience = Settings().daemon_idle_seconds
            if self._mounted or self._chores.is_asleep:
                self._last_used = time.monotonic()
            try:  # Nobody can reach a daemon whose data folder was removed.
                reachable = os.stat(self.home.file(client.SOCKET)).st_ino == socket_inode
            except OSError:
                reachable = False
            if not reachable or time.monotonic() - self._last_used > max(patience, 1):
                self._tasks.cancel_scope.cancel()
