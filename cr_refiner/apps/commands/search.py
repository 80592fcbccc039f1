"""`cr-refiner search`."""

import sys
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from cr_refiner.apps.commands import options
from cr_refiner.apps.commands.options import ParserChoice
from cr_refiner.errors import InputError

if TYPE_CHECKING:
    from cr_refiner.apps.batch import Search
    from cr_refiner.library.answer import Answer
    from cr_refiner.rooms.room import Room
    from cr_refiner.rooms.vocabulary import Vocabulary


class Preset(StrEnum):
    default = "default"
    paper = "paper"


_RETRIEVERS = "exact (the default), structural, caption, cirevl, edited-caption, pic2word or wl."


def search(
    index: options.IndexOption,
    edit: Annotated[str | None, Argument(metavar="EDIT", help='Such as "a single bed instead".')] = None,
    room: options.RoomOption = None,
    queries: Annotated[Path | None, Option(metavar="FILE", help='Lines of {"id", "room", "edit"}.')] = None,
    top_k: options.TopKOption = 5,
    as_json: options.JsonOption = False,
    html: options.HtmlOption = None,
    imperial: options.ImperialOption = False,
    unit: options.UnitOption = None,
    preset: Annotated[Preset, Option(help="How rooms are scored.")] = Preset.default,
    retriever: Annotated[str, Option(metavar="NAME", help=_RETRIEVERS, show_default=False)] = "exact",
    model: options.ModelOption = None,
    base_url: options.BaseUrlOption = None,
    parser: options.ParserOption = ParserChoice.auto,
    prompts: options.PromptsOption = None,
) -> None:
    """Find the rooms most like yours with an edit made. With no --room, EDIT is a brief."""
    if (edit is None) == (queries is None):
        raise InputError('give either an edit, such as "a single bed instead", or --queries FILE')
    if queries and html:
        raise InputError("--html draws one edit; leave it out with --queries")
    from cr_refiner.apps.references import find_reference
    from cr_refiner.library.library import RoomLibrary

    library = RoomLibrary.open(index)
    plain = preset is Preset.default and retriever == "exact" and not model and parser is not ParserChoice.model
    run: Callable[[str, Room | None, int], Answer] = library.search
    if not plain:
        from cr_refiner.chains.models import chat_model
        from cr_refiner.retrievers.pipeline import SearchPipeline

        llm = chat_model(model, base_url)
        run = SearchPipeline(
            library, preset=preset.value, retriever=retriever, llm=llm, parser=parser.value, prompts=prompts
        ).search

    def answer(text: str, reference: "str | Room | None") -> "Answer":
        named = room if reference is None else reference
        return run(text, find_reference(library, named, unit) if isinstance(named, str) else named, top_k)

    if queries:
        _answer_all(answer, queries, as_json, imperial, may_fork=plain)
    elif edit is not None:
        present(answer(edit, None), edit, library.vocabulary, as_json=as_json, html=html, imperial=imperial)


def present(
    answer: "Answer", edit: str, vocabulary: "Vocabulary", *, as_json: bool, html: Path | None, imperial: bool
) -> None:
    from cr_refiner.apps.terminal import print_answer, print_aside, print_json

    if as_json:
        print_json({"id": None, **answer.to_dict()})
    else:
        print_answer(answer, imperial)
    if html:
        from cr_refiner.views.results_page import results_page

        html.write_text(results_page(answer, edit, vocabulary=vocabulary, imperial=imperial), encoding="utf-8")
        print_aside(f"Wrote the plans to {html}")


def _answer_all(answer: "Search", path: Path, as_json: bool, imperial: bool, *, may_fork: bool) -> None:
    import msgspec

    from cr_refiner.apps.batch import answer_line, in_parallel, read_queries
    from cr_refiner.apps.terminal import harmless, print_answer, print_error, progress_bar

    queries = read_queries(path)

    def work(n: int) -> "tuple[object, Answer | str, bytes]":
        query_id, outcome = answer_line(answer, path, *queries[n])
        if not as_json:
            return query_id, outcome, b""
        fields = {"error": outcome} if isinstance(outcome, str) else outcome.to_dict()
        return query_id, fields.get("error", ""), msgspec.json.encode({"id": query_id, **fields}) + b"\n"

    failed = False
    with progress_bar("Searching", shown=not sys.stdout.isatty()) as advance:
        for done, (query_id, outcome, line) in enumerate(
            in_parallel(work, len(queries), may_fork=may_fork and as_json)
        ):
            sys.stdout.buffer.write(line)
            if not isinstance(outcome, str):
                print(harmless(f"\n── {query_id}"))
                print_answer(outcome, imperial)
            elif outcome:
                failed = True
                print_error(outcome)
            advance(done + 1, len(queries))
    if failed:
        raise Exit(1)
