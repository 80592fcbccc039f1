"""The JSON API. It keeps nothing between requests, so any worker can answer any of them."""

from typing import Annotated

import msgspec
from fastapi import APIRouter, Body, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from cr_refiner.agents.conversation import Conversations
from cr_refiner.apps.web import gallery, showing
from cr_refiner.apps.web.actions import Action, Start, act
from cr_refiner.formats.schedule_export import schedule_csv
from cr_refiner.rooms.room import MAX_LABEL, Room
from cr_refiner.views.client_page import client_page

_MOST_HISTORY = 50
Name = Annotated[str, Query(max_length=MAX_LABEL)]


def room_routes(library: gallery.ServedLibrary) -> APIRouter:
    routes = APIRouter(prefix="/api")

    @routes.get("/rooms")
    def rooms(type: Name = "", offset: Annotated[int, Query(ge=0, le=10**9)] = 0, imperial: bool = False) -> Response:
        return _json(gallery.library_page(library, type or None, offset, imperial))

    @routes.post("/uploads")
    async def upload(request: Request, name: Name = "upload", unit: Name = "", imperial: bool = False) -> Response:
        arguments = name, await request.body(), unit or None, library.vocabulary, imperial
        return _json(await run_in_threadpool(gallery.uploaded_page, *arguments))

    return routes


def conversation_routes(conversations: Conversations) -> APIRouter:
    routes, library = APIRouter(prefix="/api/conversations"), conversations.library

    @routes.post("", status_code=201)
    def start(body: Start, imperial: bool = False) -> Response:
        room = Room.from_dict(body.room) if isinstance(body.room, dict) else body.room
        return _json(showing.turn_with_view(conversations.start(room, body.brief), library, imperial), 201)

    @routes.get("/{key}")
    def current(key: str, imperial: bool = False) -> Response:
        return _json(showing.turn_with_view(conversations[key].current(), library, imperial))

    @routes.post("/{key}/turns")
    def take_turn(
        key: str, action: Annotated[Action, Body(discriminator="action")], imperial: bool = False
    ) -> Response:
        return _json(showing.turn_with_view(act(conversations[key], action), library, imperial))

    @routes.get("/{key}/history")
    def history(key: str) -> Response:
        return _json(conversations[key].history(_MOST_HISTORY))

    @routes.delete("/{key}", status_code=204)
    def delete(key: str) -> None:
        conversations[key].delete()

    return routes


def shortlist_routes(conversations: Conversations) -> APIRouter:
    routes, library = APIRouter(prefix="/api/conversations/{key}"), conversations.library

    @routes.get("/shortlist")
    def shortlist(key: str, imperial: bool = False) -> Response:
        _, options = showing.shortlisted(conversations, key, imperial)
        return _json([{"card": option.card, "note": option.note} for option in options])

    @routes.get("/client.html")
    def page(key: str, imperial: bool = False) -> Response:
        before, options = showing.shortlisted(conversations, key, imperial)
        return _download(client_page(before, options, library.vocabulary, imperial), "text/html", "client.html")

    @routes.get("/schedule.csv")
    def schedule(key: str, imperial: bool = False) -> Response:
        rooms = [each.room for each in conversations[key].current().shortlist]
        return _download(
            schedule_csv(rooms, imperial=imperial, vocabulary=library.vocabulary), "text/csv", "schedule.csv"
        )

    @routes.get("/plans.zip")
    def plans(key: str, imperial: bool = False) -> Response:
        before, options = showing.shortlisted(conversations, key, imperial)
        return _download(showing.plans_zip(before, options), "application/zip", "plans.zip")

    return routes


def _json(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")


def _download(content: str | bytes, media_type: str, name: str) -> Response:
    return Response(content, media_type=media_type, headers={"content-disposition": f'attachment; filename="{name}"'})
