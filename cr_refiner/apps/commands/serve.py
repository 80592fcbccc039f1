"""`cr-refiner serve`: the web page and its JSON API."""

from pathlib import Path
from typing import Annotated

from typer import Context, Option

from cr_refiner.apps.commands import options


def serve(
    context: Context,
    index: Annotated[Path | None, Option(metavar="DIR", help="The stored library.")] = None,
    database: Annotated[
        str | None, Option(metavar="URL", envvar="CR_REFINER_DATABASE_URL", help="With no --index: a Postgres library.")
    ] = None,
    host: Annotated[str, Option(metavar="ADDRESS", help="Any but loopback needs a token.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65_535, help="0 takes any free one.")] = 8000,
    token: Annotated[
        str | None, Option(envvar="CR_REFINER_TOKEN", help="Made up and printed where one is needed and none is given.")
    ] = None,
    allow_host: Annotated[
        list[str] | None, Option(metavar="NAME", help="A host name to answer to, as behind a proxy.")
    ] = None,
    workers: Annotated[int, Option(min=1, max=64, help="How many processes answer requests.")] = 1,
    top_k: options.TopKOption = 6,
    model: options.ModelOption = None,
    base_url: options.BaseUrlOption = None,
    parser: options.ParserOption = options.ParserChoice.auto,
    prompts: options.PromptsOption = None,
) -> None:
    """Edit rooms turn by turn in a web page."""
    from cr_refiner.apps.web.server import Settings, serve_stored

    if index and (source := context.get_parameter_source("database")) and source.name == "ENVIRONMENT":
        database = None
    settings = Settings(
        index=str(index) if index else None, database=database, host=host, port=port, token=token,
        allowed_hosts=tuple(allow_host or ()), k=top_k, model=model, base_url=base_url, parser=parser.value,
        prompts=str(prompts) if prompts else None,
    )  # fmt: skip
    serve_stored(settings, workers)
