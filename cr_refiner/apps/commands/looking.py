"""`cr-refiner info`, `list` and `show`: what a library holds."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from cr_refiner.apps.commands import options

_MOST_NAMED = 12


def info(index: options.IndexOption, as_json: options.JsonOption = False) -> None:
    """Count a library's rooms, types and kinds, and what is recorded about its objects."""
    from cr_refiner.apps.terminal import harmless, print_json
    from cr_refiner.library.library import RoomLibrary

    summary = RoomLibrary.open(index).info()
    if as_json:
        print_json(summary)
        return
    print(f"{summary.rooms:,} rooms with {summary.objects:,} objects")
    for title, counts in (("Types", summary.types), ("Kinds", summary.kinds), ("Unknown kinds", summary.unknown_kinds)):
        if named := [f"{name or 'no type'} {count:,}" for name, count in counts.items()]:
            print(harmless(f"{title}: {', '.join(named[:_MOST_NAMED])}{', …' * (len(named) > _MOST_NAMED)}"))
    print("Recorded: " + ", ".join(f"{name} {share:.0%}" for name, share in summary.recorded.items()))


def list_rooms(
    index: options.IndexOption,
    room_type: Annotated[str | None, Option("--type", metavar="TYPE", help="Only this type or family.")] = None,
    limit: Annotated[int | None, Option(min=1, help="Only the first so many.")] = None,
    as_json: options.JsonOption = False,
) -> None:
    """List a library's rooms."""
    from cr_refiner.apps.terminal import harmless, print_json
    from cr_refiner.errors import InputError
    from cr_refiner.library.library import RoomLibrary
    from cr_refiner.rooms.geometry import floor_area

    library = RoomLibrary.open(index)
    rows = library.rows_of_type(room_type).tolist() if room_type else range(len(library))
    if room_type and not rows:
        raise InputError(f'{index} has no room of type "{room_type}"; it has: {", ".join(library.room_types())}')
    for room in map(library.room_at, rows[:limit]):
        area = floor_area(room)
        if as_json:
            print_json(
                {"id": room.id, "type": room.type, "objects": len(room.objects), "area": area and round(area, 2)}
            )
        else:
            size = f"{area:6.1f} m²" if area else ""
            print(harmless(f"{room.id:<36} {room.type or '':<18} {len(room.objects):>3} objects {size}"))


def show(
    index: options.IndexOption,
    name: Annotated[str | None, Argument(metavar="ID_OR_FILE")] = None,
    room: options.RoomOption = None,
    svg: Annotated[Path | None, Option(metavar="FILE", help="Also write its floor plan.")] = None,
    imperial: options.ImperialOption = False,
    unit: options.UnitOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Show one room: its objects as we read them, or with --json as they were given."""
    from cr_refiner.apps.references import find_reference
    from cr_refiner.apps.terminal import print_json, print_room
    from cr_refiner.errors import InputError
    from cr_refiner.library.library import RoomLibrary

    if not (name := name or room):
        raise InputError("name the room to show; `cr-refiner list` shows the ids")
    library = RoomLibrary.open(index)
    found = find_reference(library, name, unit)
    if as_json:
        print_json(found.to_dict())
    else:
        print_room(found, library.vocabulary, imperial)
    if svg:
        from cr_refiner.views.plan import draw_plan

        svg.write_text(draw_plan(found, vocabulary=library.vocabulary, imperial=imperial), encoding="utf-8")
