"""`cr-refiner benchmark`: build a benchmark from a library, and run the paper's experiments on it."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from cr_refiner.apps.commands.options import BaseUrlOption, IndexOption, JsonOption, ModelOption, PromptsOption
from cr_refiner.errors import InputError

if TYPE_CHECKING:
    from cr_refiner.chains.calling import ModelCaller
    from cr_refiner.evaluation.report.report import Report

app = Typer(help="Build a benchmark from a library, and run the paper's experiments on it.", no_args_is_help=True)

# For each query: one paraphrase and three readings; six probes; two readings, a rewrite and five variants' top three.
_CALLS_TO_BUILD, _CALLS_TO_AUDIT, _CALLS_TO_RUN = 4, 6, 18
_EMBEDDINGS = 'A sentence-transformers model, or "words", which needs no download.'
MaxCallsOption = Annotated[
    int, Option("--max-calls", min=0, help="Send no more requests than this to a model; a second run resumes.")
]


@app.command()
def build(
    index: IndexOption,
    out: Annotated[Path, Option(metavar="DIR", help="Where to store it.")],
    queries: Annotated[int, Option(help="How many to mine, at most.")] = 5_000,
    seed: int = 42,
    comparable: Annotated[float, Option(help="The least overlap of furniture that a positive has.")] = 0.7,
    unlike_is_zero_target: Annotated[
        bool, Option("--unlike-is-zero-target", help="Keep edits that only unlike rooms meet, as zero-target queries.")
    ] = False,
    embeddings: Annotated[str | None, Option(metavar="NAME", help=f"{_EMBEDDINGS} Default: MPNet.")] = None,
    model: ModelOption = None,
    judge: Annotated[list[str] | None, Option(metavar="MODEL", help="Audits it. Name two for their agreement.")] = None,
    audited: Annotated[int, Option(min=1, help="How many queries the judges see.")] = 500,
    base_url: BaseUrlOption = None,
    prompts: PromptsOption = None,
    max_calls: MaxCallsOption = 5_000,
    as_json: JsonOption = False,
) -> None:
    """Mine queries with ground truth and distractors. Sentences come from --model, or else from templates."""
    from cr_refiner.apps.terminal import harmless, print_json
    from cr_refiner.evaluation.building.builder import Models, build_benchmark
    from cr_refiner.library.library import RoomLibrary
    from cr_refiner.retrievers.embeddings import MPNET, embeddings_named

    library = RoomLibrary.open(index)
    judges = [caller for name in judge or () if (caller := _caller(name, base_url, max_calls))]
    models = Models(caller := _caller(model, base_url, max_calls), judges, audited, prompts)
    _announce(caller, _CALLS_TO_BUILD * queries)
    for each in judges:
        _announce(each, _CALLS_TO_AUDIT * min(audited, queries))
    with _progress() as on_progress:
        benchmark = build_benchmark(
            library, out, queries=queries, seed=seed, comparable=comparable,
            unlike_is_zero_target=unlike_is_zero_target, embeddings=embeddings_named(embeddings or MPNET),
            models=models, on_progress=on_progress,
        )  # fmt: skip
    if as_json:
        print_json(benchmark.summary())
        return
    width = max(len(name) for name, _ in benchmark.facts())
    for name, value in benchmark.facts():
        print(harmless(f"{name:<{width}}  {value}"))
    print("\n" + harmless(f"Next: cr-refiner benchmark run {out}"))


@app.command()
def run(
    folder: Annotated[Path, Argument(metavar="BENCHMARK", help="The folder that `build` made.", show_default=False)],
    out: Annotated[Path | None, Option(metavar="DIR", help="For the report. Default: BENCHMARK/report.")] = None,
    index: Annotated[Path | None, Option(metavar="DIR", help="The library, if it has moved.")] = None,
    embeddings: Annotated[str | None, Option(metavar="NAME", help=f"{_EMBEDDINGS} Default: as built.")] = None,
    limit: Annotated[int | None, Option(min=1, help="Only this many test, and validation, queries.")] = None,
    tune: Annotated[bool, Option(help="Tune the paper's settings on the validation split.")] = True,
    model: ModelOption = None,
    base_url: BaseUrlOption = None,
    prompts: PromptsOption = None,
    max_calls: MaxCallsOption = 5_000,
    as_json: JsonOption = False,
) -> None:
    """Write the paper's Tables 2 to 9 and Figures 2 to 5, with our default beside them, as HTML, JSON and TREC runs."""
    import cr_refiner.evaluation.report.page  # noqa: F401  A missing extra must not wait for the end of a long run.
    from cr_refiner.apps.terminal import harmless, print_json
    from cr_refiner.evaluation.benchmark import Benchmark
    from cr_refiner.evaluation.report.report import run_benchmark
    from cr_refiner.evaluation.running.cases import chosen
    from cr_refiner.library.library import RoomLibrary
    from cr_refiner.retrievers.embeddings import embeddings_named

    benchmark, out = Benchmark.open(folder, RoomLibrary.open(index) if index else None), out or folder / "report"
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file; --out names a folder for the report")
    caller, asked = _caller(model, base_url, max_calls), len(chosen(benchmark, "test", None, limit))
    _announce(caller, _CALLS_TO_RUN * asked)
    with _progress() as on_progress:
        report = run_benchmark(
            benchmark, embeddings=embeddings_named(embeddings) if embeddings else None,
            llm=caller, prompts=prompts, limit=limit, tune=tune, on_progress=on_progress,
        )  # fmt: skip
    report.save(out)
    if as_json:
        print_json(report.to_dict())
    else:
        _print_headlines(report)
        print(harmless(f"Every table and figure: {out / 'report.html'}"))


def _caller(name: str | None, base_url: str | None, max_calls: int) -> "ModelCaller | None":
    from cr_refiner.chains.calling import ModelCaller
    from cr_refiner.chains.models import chat_model

    return ModelCaller(llm, max_calls=max_calls) if (llm := chat_model(name, base_url)) else None


def _announce(caller: "ModelCaller | None", questions: int) -> None:
    from cr_refiner.apps.terminal import print_aside

    if caller:
        print_aside(
            f"At most {questions:,} questions for {caller.name}; --max-calls stops this run at {caller.max_calls:,}."
        )


@contextmanager
def _progress() -> Iterator[Callable[[str, int, int], None]]:
    """One bar at a time, for the step in hand."""
    from cr_refiner.apps.terminal import progress_bar

    with ExitStack() as shown:
        bars: dict[str, Callable[[int, int], None]] = {}

        def advance(step: str, done: int, total: int) -> None:
            if step not in bars:
                shown.close()
                bars.clear()
                bars[step] = shown.enter_context(progress_bar(step))
            bars[step](done, total)

        yield advance


def _print_headlines(report: "Report") -> None:
    if tuned := report.tuned():
        print(f"Tuned on validation: {', '.join(f'{name} = {value}' for name, value in tuned.items())}\n")
    for frame, tables in report.tables.items():
        hard, whole = tables["2"], {row.method: row.cells for row in tables["A"].rows}
        print(f"{f'Directions in the {frame} frame':<32}{'R@1':>7}{'mAP@10':>8}{'abstention F1':>15}{'R@1 of all':>12}")
        for row in hard.rows:
            cells = [*map(row.cells.get, ("R@1", "mAP@10", "abstention F1")), whole.get(row.method, {}).get("Overall")]
            texts = (f"{cell.value:.3f}" if cell else "-" for cell in cells)
            figures = "".join(text.rjust(width) for text, width in zip(texts, (7, 8, 15, 12), strict=True))
            print(f"  {row.label:<30}{f'  not run: {row.not_run}' if row.not_run else figures}")
        print()
