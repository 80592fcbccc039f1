"""`cr-refiner demo`: the main job on generated rooms, with nothing to download."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from cr_refiner.apps.commands import options

_ROOM, _EDIT = "demo/bedroom-1", "swap the king for a single bed"


def demo(
    edit: Annotated[str, Argument(metavar="EDIT")] = _EDIT,
    room: Annotated[str, Option(metavar="ID_OR_FILE", help="The reference.")] = _ROOM,
    rooms: Annotated[int, Option(min=1, max=10_000_000, help="How many rooms to generate.")] = 3_000,
    seed: int = 0,
    out: Annotated[Path | None, Option(metavar="DIR", help="Keep the rooms as an index, to search again.")] = None,
    serve: Annotated[bool, Option("--serve", help="Open the web page on them.")] = False,
    port: Annotated[int, Option(min=0, max=65_535, help="For --serve.")] = 8000,
    top_k: options.TopKOption = 3,
    html: options.HtmlOption = None,
    imperial: options.ImperialOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Generate a library of rooms and search it by edit."""
    from cr_refiner.apps.commands.search import present
    from cr_refiner.apps.references import find_reference
    from cr_refiner.apps.terminal import print_aside, progress_bar
    from cr_refiner.errors import LibraryError
    from cr_refiner.library import storage
    from cr_refiner.library.library import RoomLibrary
    from cr_refiner.rooms.generator import generate_rooms

    if out and storage.is_library(out) and not all(name.startswith("demo/") for name in RoomLibrary.open(out)):
        raise LibraryError(f"{out}: this index holds rooms of your own, so the demo leaves it alone; name another")
    with progress_bar("Generating rooms") as advance:
        generated = (advance(n, rooms) or each for n, each in enumerate(generate_rooms(rooms, seed)))
        library = RoomLibrary.build(generated, out) if out else RoomLibrary.from_rooms(generated)
    print_aside(f"Generated {len(library):,} rooms{f' in {out}' if out else ''}.")
    if serve:
        from cr_refiner.apps.web.server import serve as serve_page

        serve_page(library, port=port)
        return
    answer = library.search(edit, find_reference(library, room), top_k)
    present(answer, edit, library.vocabulary, as_json=as_json, html=html, imperial=imperial)
