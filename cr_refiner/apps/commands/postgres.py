"""`cr-refiner postgres`: a library in PostgreSQL with pgvector."""

from typing import Annotated

from typer import Argument, Option, Typer

from cr_refiner.apps.commands import options
from cr_refiner.apps.commands.options import ParserChoice
from cr_refiner.apps.commands.search import present

app = Typer(help="Keep a library in PostgreSQL, and search it there.", no_args_is_help=True, rich_markup_mode=None)

DatabaseOption = Annotated[
    str, Option(metavar="URL", envvar="CR_REFINER_DATABASE_URL", help="postgresql://USER:PASSWORD@HOST:PORT/NAME")
]


@app.command()
def load(index: options.IndexOption, database: DatabaseOption, as_json: options.JsonOption = False) -> None:
    """Copy a library into the database, in place of any that is there. Searches go on meanwhile."""
    from cr_refiner.apps.terminal import print_json, progress_bar
    from cr_refiner.library.library import RoomLibrary
    from cr_refiner.retrievers.postgres import PostgresLibrary

    source = RoomLibrary.open(index)
    with progress_bar("Loading") as advance:
        PostgresLibrary.load(source, database, on_progress=advance).close()
    if as_json:
        print_json({"rooms": len(source)})
    else:
        print(f"Loaded {len(source):,} room{'s' * (len(source) != 1)}.")


@app.command()
def search(
    edit: Annotated[str, Argument(metavar="EDIT", help='Such as "a single bed instead".')],
    database: DatabaseOption,
    room: options.RoomOption = None,
    top_k: options.TopKOption = 5,
    as_json: options.JsonOption = False,
    html: options.HtmlOption = None,
    imperial: options.ImperialOption = False,
    unit: options.UnitOption = None,
    model: options.ModelOption = None,
    base_url: options.BaseUrlOption = None,
    parser: options.ParserOption = ParserChoice.auto,
    prompts: options.PromptsOption = None,
) -> None:
    """Find the rooms most like yours with an edit made. With no --room, EDIT is a brief."""
    from cr_refiner.apps.references import find_reference
    from cr_refiner.chains.models import chat_model
    from cr_refiner.retrievers.pipeline import SearchPipeline
    from cr_refiner.retrievers.postgres import PostgresLibrary

    with PostgresLibrary.open(database) as library:
        pipeline = SearchPipeline(library, llm=chat_model(model, base_url), parser=parser.value, prompts=prompts)
        answer = pipeline.search(edit, None if room is None else find_reference(library, room, unit), top_k)
    present(answer, edit, library.vocabulary, as_json=as_json, html=html, imperial=imperial)
