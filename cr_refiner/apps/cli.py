"""The `cr-refiner` command."""

import atexit
import gc
import io
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from cr_refiner.apps.commands import benchmark, chat, demo, importing, looking, mcp, postgres, prompts, search, serve
from cr_refiner.errors import CRRefinerError

app = typer.Typer(
    help="Find the rooms of a library that look like yours with an edit made.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "terminal_width": 100},
)
_COMMANDS: tuple[Callable[..., None], ...] = (
    demo.demo, importing.index, search.search, chat.chat, serve.serve, mcp.mcp,
    importing.add, importing.remove, importing.convert, looking.info, looking.show,
)  # fmt: skip
for command in _COMMANDS:
    app.command()(command)
app.command("list")(looking.list_rooms)
app.add_typer(benchmark.app, name="benchmark")
app.add_typer(prompts.app, name="prompts")
app.add_typer(postgres.app, name="postgres")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"cr-refiner {version('cr-refiner')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


def main() -> None:
    # Imports and rooms make many objects and few cycles; looking for cycles as often as usual takes a quarter of a run.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A tick that the console's code page lacks is no reason to stop.
    try:
        app(prog_name="cr-refiner")
    except (CRRefinerError, OSError) as error:
        from cr_refiner.apps.terminal import print_error

        named = isinstance(error, OSError) and error.filename
        print_error(f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and named else str(error))
        sys.exit(1)
