"""Running the web page, in this process or in several."""

import atexit
import os
import signal
import socket
import sys
import time
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from functools import partial
from urllib.parse import quote

import msgspec

from cr_refiner.errors import CRRefinerError, InputError, LibraryError, needs_extra

with needs_extra("web", "The web page"):
    import uvicorn
    from fastapi import FastAPI
    from uvicorn.supervisors import Multiprocess

from cr_refiner.agents.conversation import Conversations
from cr_refiner.apps.web.app import create_app
from cr_refiner.apps.web.gallery import ServedLibrary, browse
from cr_refiner.apps.web.guard import token_for
from cr_refiner.edits.parser import parse_edit
from cr_refiner.library.library import RoomLibrary

RESULTS = 6
MOST_CONNECTIONS = 512
_RETRY_SECONDS = 2
_SETTINGS = "CR_REFINER_WORKER_SETTINGS"
_EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "": "127.0.0.1", "::": "[::1]"}


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    """All that a worker needs to open the library and the conversations for itself."""

    index: str | None = None
    database: str | None = None
    host: str = "127.0.0.1"
    port: int = 8000
    token: str | None = None
    allowed_hosts: tuple[str, ...] = ()
    k: int = RESULTS
    model: str | None = None
    base_url: str | None = None
    parser: str = "auto"
    prompts: str | None = None


def serve(
    library: ServedLibrary,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    token: str | None = None,
    allowed_hosts: Iterable[str] = (),
    conversations: Conversations | None = None,
) -> None:
    """Prints the page's address and serves it until interrupted. Beyond loopback it demands a token."""
    names = (host, *allowed_hosts)
    token = token_for(host, names, token)
    with _listen(host, port) as listener, ExitStack() as opened:
        conversations = conversations or opened.enter_context(Conversations(library, k=RESULTS))
        _warm_up(library)
        app = create_app(library, conversations, token=token, allowed_hosts=names)
        _announce(listener, host, len(library), token)
        with suppress(KeyboardInterrupt):
            uvicorn.Server(_config(app, 1)).run([listener])


def serve_stored(settings: Settings, workers: int = 1) -> None:
    """Serves an index or a database. Workers share the port, and each opens the stores for itself."""
    host, token = settings.host, token_for(settings.host, settings.allowed_hosts, settings.token)
    with ExitStack() as opened:
        library, conversations = _open(settings, opened)
        if workers == 1:
            names, port = settings.allowed_hosts, settings.port
            serve(library, host=host, port=port, token=token, allowed_hosts=names, conversations=conversations)
            return
        # Faults show here once, and not in every worker; and the kernels are compiled before the workers want them.
        _warm_up(library)
        rooms = len(library)
    os.environ[_SETTINGS] = msgspec.json.encode(msgspec.structs.replace(settings, token=token)).decode()
    with _listen(host, settings.port) as listener:
        _announce(listener, host, rooms, token)
        Multiprocess(_config(f"{__name__}:worker_app", workers), sockets=[listener]).run()


def worker_app() -> FastAPI:
    settings, opened = msgspec.json.decode(os.environ[_SETTINGS], type=Settings), ExitStack()
    atexit.register(opened.close)
    # The parent has opened these stores, so a fault now is an outage. A worker that died of it would stall the parent.
    on_term = signal.signal(signal.SIGTERM, signal.SIG_DFL)
    while True:
        try:
            library, conversations = _open(settings, opened)
            _warm_up(library)
            break
        except LibraryError as error:
            opened.close()
            print(f"A worker is waiting to start: {error}", file=sys.stderr, flush=True)
            time.sleep(_RETRY_SECONDS)
    signal.signal(signal.SIGTERM, on_term)
    names = (settings.host, *settings.allowed_hosts)
    return create_app(library, conversations, token=settings.token, allowed_hosts=names)


def _open(settings: Settings, opened: ExitStack) -> tuple[ServedLibrary, Conversations]:
    if (settings.index is None) == (settings.database is None):
        raise InputError("name the library with either --index DIR or --database URL")
    llm = None
    if settings.model:
        from cr_refiner.chains.models import chat_model

        llm = chat_model(settings.model, settings.base_url)
    converse = partial(Conversations, k=settings.k, llm=llm, parser=settings.parser, prompts=settings.prompts)
    if settings.database is None:
        library = RoomLibrary.open(settings.index or "")
        return library, opened.enter_context(converse(library))
    from cr_refiner.retrievers.postgres import ConversationSaver, PostgresLibrary

    shared = opened.enter_context(PostgresLibrary.open(settings.database))
    saver = opened.enter_context(ConversationSaver.open(settings.database))
    return shared, opened.enter_context(converse(shared, checkpointer=saver, lock=saver.lock))


def _warm_up(library: ServedLibrary) -> None:
    """The first search loads the kernels and the word lists, which a client should not have to watch."""
    for room in browse(library, None, 0, 1):
        for text in ("make it modern", "add a chair near the window"):
            library.search(parse_edit(text, room, library.vocabulary), room, 1)


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "it is no address of this machine"
        raise CRRefinerError(
            f"cannot listen on {host}, port {port}: {cause}; choose another --host or --port"
        ) from None
    # Connections inherit this. Without it, a reply's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _config(app: FastAPI | str, workers: int) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        factory=isinstance(app, str),
        workers=workers,
        log_level="warning",
        access_log=False,  # A conversation's id is its key, and it is in the path.
        server_header=False,
        ws="none",
        limit_concurrency=MOST_CONNECTIONS,
        timeout_keep_alive=30,
        timeout_graceful_shutdown=10,
        timeout_worker_healthcheck=60,
    )


def _announce(listener: socket.socket, host: str, rooms: int, token: str | None) -> None:
    name = _EVERY_ADDRESS.get(host) or (f"[{host}]" if ":" in host else host)
    link = f"http://{name}:{listener.getsockname()[1]}/" + (f"#token={quote(token, safe='')}" if token else "")
    print(f"Serving {rooms:,} rooms at {link}", file=sys.stderr)
    if host in _EVERY_ADDRESS:
        print("On another device, use that link with this machine's address in it.", file=sys.stderr)
    print("Press Ctrl+C to stop.", file=sys.stderr, flush=True)
