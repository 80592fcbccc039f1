"""The ASGI application: the page's files, the API, and errors as JSON."""

import json
from collections.abc import Iterable
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from cr_refiner.agents.conversation import Conversations, UnknownConversationError
from cr_refiner.apps.web import api
from cr_refiner.apps.web.gallery import ServedLibrary
from cr_refiner.apps.web.guard import Guard
from cr_refiner.errors import CRRefinerError, InputError, UnknownRoomError
from cr_refiner.views.rendering import TEMPLATES

_STATIC = Path(__file__).with_name("static")
_LONGEST_ERROR = 1_500


def create_app(
    library: ServedLibrary, conversations: Conversations, *, token: str | None = None, allowed_hosts: Iterable[str] = ()
) -> FastAPI:
    """With no token, it answers only its own machine. The caller closes `conversations`."""
    # FastAPI's own documentation pages load their scripts from a CDN.
    app = FastAPI(title="cr-refiner", openapi_url="/api/openapi.json", docs_url=None, redoc_url=None)
    app.add_middleware(Guard, token=token, allowed_hosts=tuple(allowed_hosts))
    for routes in (
        api.conversation_routes(conversations),
        api.shortlist_routes(conversations),
        api.room_routes(library),
    ):
        app.include_router(routes)
    for fault in (CRRefinerError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(fault, _error)

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(_STATIC / "index.html")

    @app.get("/static/cards.css", include_in_schema=False)
    async def shared_styles() -> Response:
        return FileResponse(TEMPLATES / "cards.css")

    app.mount("/static", StaticFiles(directory=_STATIC))
    return app


async def _error(_: Request, error: Exception) -> Response:
    match error:
        case UnknownConversationError() | UnknownRoomError():
            status, message = 404, str(error)
        case InputError():
            status, message = 400, str(error)
        case CRRefinerError():
            status, message = 503, str(error)
        case RequestValidationError():
            fault = error.errors()[0]
            status, message = 400, f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}"
        case HTTPException():
            status, message = error.status_code, error.detail
        case _:
            status, message = 500, "the server failed; its terminal has the details"
    # The message may quote half a surrogate pair, which only the standard encoder can escape.
    return Response(json.dumps({"error": message[:_LONGEST_ERROR]}), status, media_type="application/json")
