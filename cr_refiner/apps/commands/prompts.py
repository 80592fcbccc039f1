"""`cr-refiner prompts`: copy the prompts out, and score variants and models on the same cases."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, Typer, echo

from cr_refiner.apps.commands.options import BaseUrlOption, JsonOption, ModelOption, PromptsOption
from cr_refiner.errors import CRRefinerError, InputError

if TYPE_CHECKING:
    from cr_refiner.evaluation.prompting.summary import Summary
    from cr_refiner.evaluation.prompting.trial import Trial

app = Typer(help="Copy the prompts out, edit them, and measure the difference.", no_args_is_help=True)

SHIPPED = "shipped"
BELOW_THRESHOLD = 3


class TaskName(StrEnum):
    parser = "parser"
    entity = "entity"
    verifier = "verifier"


TaskArgument = Annotated[TaskName, Argument(help="The prompt to score.", show_default=False)]
CasesOption = Annotated[Path | None, Option("--cases", metavar="FILE", help="Your own cases, as JSON lines.")]
SplitOption = Annotated[str | None, Option("--split", help='Only the cases of this split; ours are "tune" and "test".')]
LimitOption = Annotated[int | None, Option("--limit", min=1, help="Only this many cases, evenly spread.")]
LibraryOption = Annotated[
    Path | None,
    Option("--index", metavar="DIR", help="The library to search, and to find rooms in. Default: demo rooms."),
]
MaxCallsOption = Annotated[int, Option("--max-calls", min=0, help="Send no more requests than this.")]
ConcurrencyOption = Annotated[int, Option("--concurrency", min=1, max=64, help="Requests in flight at once.")]
EstimateOption = Annotated[bool, Option("--estimate", help="Say what would be sent, and stop.")]


@app.command()
def export(folder: Annotated[Path, Argument(help="Where to write them.")]) -> None:
    """Copy the prompts into a folder, for --prompts. Files that are there already are kept."""
    from cr_refiner.prompts.loader import export_prompts, prompt_names

    written = export_prompts(folder)
    for path in (folder / f"{name}.toml" for name in prompt_names()):
        echo(f"{'wrote' if path in written else 'kept '} {path}")


@app.command("eval")
def evaluate(
    task: TaskArgument,
    prompts: PromptsOption = None,
    model: ModelOption = None,
    base_url: BaseUrlOption = None,
    cases: CasesOption = None,
    split: SplitOption = None,
    limit: LimitOption = None,
    index: LibraryOption = None,
    max_calls: MaxCallsOption = 500,
    concurrency: ConcurrencyOption = 4,
    estimate: EstimateOption = False,
    min_accuracy: Annotated[float, Option(min=0, max=1, help="Exit with status 3 below this share.")] = 0.0,
    as_json: JsonOption = False,
) -> None:
    """Score one prompt with one model, beside the built-in parser, and list its mistakes."""
    if prompts and not model:
        raise InputError("scoring a prompt needs a model; name one with --model")
    setup = _Setup(task, cases, split, limit, index, concurrency)
    summary = _run(setup.trial([model] if model else [], base_url, [prompts]), max_calls, estimate, as_json)
    if (row := summary.rows[-1]).accuracy.value < min_accuracy:
        _fail(f"{row.label} is wholly right for {row.accuracy.value:.3f}, below {min_accuracy:g}")


@app.command()
def compare(
    task: TaskArgument,
    folders: Annotated[
        list[str] | None, Argument(help=f'Prompt folders, or "{SHIPPED}". The first is the baseline.')
    ] = None,
    models: Annotated[
        list[str] | None, Option("--model", envvar="CR_REFINER_MODEL", help="Repeat for several.")
    ] = None,
    base_url: BaseUrlOption = None,
    cases: CasesOption = None,
    split: SplitOption = None,
    limit: LimitOption = None,
    index: LibraryOption = None,
    max_calls: MaxCallsOption = 500,
    concurrency: ConcurrencyOption = 4,
    estimate: EstimateOption = False,
    max_drop: Annotated[float, Option(min=0, max=1, help="Exit with status 3 if accuracy falls by more.")] = 1.0,
    as_json: JsonOption = False,
) -> None:
    """Score every folder with every model on the same cases, and list the cases that flipped."""
    prompts = [None if folder == SHIPPED else Path(folder) for folder in folders or [SHIPPED]]
    if not models:
        raise InputError("comparing prompts needs a model; name one with --model")
    if len(models) * len(prompts) < 2:
        raise InputError(f"there is nothing to compare; name two folders (one may be {SHIPPED}), or two models")
    setup = _Setup(task, cases, split, limit, index, concurrency)
    summary = _run(setup.trial(models, base_url, prompts), max_calls, estimate, as_json)
    worst = min(summary.comparisons, key=lambda each: each.accuracy.value)
    if -worst.accuracy.value > max_drop:
        _fail(f"{worst.label} is {-worst.accuracy.value:.3f} below {worst.baseline}; {max_drop:g} is allowed")


@dataclass(frozen=True)
class _Setup:
    task: str
    cases: Path | None
    split: str | None
    limit: int | None
    index: Path | None
    concurrency: int

    def trial(self, models: list[str], base_url: str | None, folders: list[Path | None]) -> "Trial":
        from cr_refiner.chains.models import chat_model
        from cr_refiner.evaluation.prompting.cases import SHIPPED_CASES, read_cases
        from cr_refiner.evaluation.prompting.tasks import TASKS
        from cr_refiner.evaluation.prompting.trial import Trial, Variant
        from cr_refiner.library.library import RoomLibrary
        from cr_refiner.rooms.generator import generate_rooms

        library = RoomLibrary.open(self.index) if self.index else RoomLibrary.from_rooms(generate_rooms(600))
        cases = read_cases(self.cases or SHIPPED_CASES / f"{self.task}.jsonl", library, self.split)
        count = min(self.limit or len(cases), len(cases))
        cases = [cases[step * len(cases) // count] for step in range(count)]
        llms = [(name, llm) for name in models if (llm := chat_model(name, base_url))]
        variants = [Variant(f"{folder or SHIPPED} ({name})", llm, folder) for name, llm in llms for folder in folders]
        return Trial(TASKS[self.task](library), cases, variants, concurrency=self.concurrency)


def _run(trial: "Trial", max_calls: int, only_estimate: bool, as_json: bool) -> "Summary":
    from rich.console import Console

    from cr_refiner.apps.terminal import print_aside, print_json, progress_bar
    from cr_refiner.evaluation.prompting.report import report
    from cr_refiner.evaluation.prompting.summary import summarise

    forecast = trial.forecast()
    words = f"{forecast.calls:,} calls to make, about {forecast.input_tokens:,} tokens in; {forecast.cached:,} cached."
    if only_estimate:
        if as_json:
            print_json(forecast)
        else:
            echo(words)
        raise Exit
    if trial.variants:
        print_aside(words)
    with progress_bar("Asking") as on_progress:
        summary = summarise(trial, trial.run(max_calls, on_progress))
    if failures := [failure for row in summary.rows for failure in row.unanswered]:
        raise CRRefinerError(
            f"{len(failures):,} questions got no answer, because {failures[0]}; "
            "the other replies are cached, so the same command resumes"
        )
    if as_json:
        print_json(summary)
    else:
        for part in report(summary):
            Console(highlight=False).print(part)
    return summary


def _fail(message: str) -> None:
    echo(message, err=True)
    raise Exit(BELOW_THRESHOLD)
