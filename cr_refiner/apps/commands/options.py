"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option


class ParserChoice(StrEnum):
    auto = "auto"
    builtin = "builtin"
    model = "model"


_MODEL = "Chat model"

IndexOption = Annotated[Path, Option("--index", metavar="DIR", help="The stored library.")]
RoomOption = Annotated[
    str | None, Option("--room", metavar="ID_OR_FILE", help="The reference: a room's id, a file, or FILE#ID.")
]
TopKOption = Annotated[int, Option("--top-k", "-k", min=1, max=10_000, help="How many rooms to give.")]
JsonOption = Annotated[bool, Option("--json", help="Print only JSON, one object a line.")]
ImperialOption = Annotated[bool, Option("--imperial", help="Write lengths in feet and inches.")]
ModelOption = Annotated[
    str | None,
    Option("--model", envvar="CR_REFINER_MODEL", help="With none, nothing leaves the machine.", rich_help_panel=_MODEL),
]
BaseUrlOption = Annotated[
    str | None,
    Option(
        "--base-url",
        envvar="CR_REFINER_BASE_URL",
        help="An OpenAI-compatible server. Its key is CR_REFINER_API_KEY.",
        rich_help_panel=_MODEL,
    ),
]
ParserOption = Annotated[
    ParserChoice,
    Option("--parser", help="auto: the model gets what the built-in parser cannot use.", rich_help_panel=_MODEL),
]
PromptsOption = Annotated[
    Path | None, Option("--prompts", metavar="DIR", help="Prompt files that override ours.", rich_help_panel=_MODEL)
]
UnitOption = Annotated[
    str | None, Option("--unit", metavar="UNIT", help="The unit of a schedule's lengths that state none: cm, in, ...")
]
HtmlOption = Annotated[
    Path | None, Option("--html", metavar="FILE", help="Also write the plans as one self-contained page.")
]
