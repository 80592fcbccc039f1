"""A trial's summary for the terminal."""

from collections.abc import Callable, Iterator

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from cr_refiner.evaluation.prompting.summary import Comparison, Score, Summary

MOST_CASES_SHOWN = 20


def report(summary: Summary) -> Iterator[RenderableType]:
    yield _table(summary)
    yield _plain(f"Retrieval: {summary.retrieval}. Intervals are 95%.")
    for row in summary.rows[1:]:
        if row.calibration:
            bins = (f"{b.confidence:.2f} -> {b.share_right:.2f} ({b.verdicts})" for b in row.calibration.bins)
            yield _plain(f"{row.label}, confidence -> share of rooms that are right (verdicts): {', '.join(bins)}")
    if len(summary.rows) > 2:
        for comparison in summary.comparisons:
            yield from _flips(comparison)
    else:
        yield from map(_headline, summary.comparisons)
        yield from _mistakes(summary.rows[-1])


def _table(summary: Summary) -> Table:
    first = summary.rows[0]
    table = Table(box=None, pad_edge=False)
    table.add_column(f"{summary.task}, {first.accuracy.n} cases")
    for row in summary.rows:
        table.add_column(_plain(row.label), justify="right", overflow="fold")

    def add(name: str, cell: Callable[[Score], str]) -> None:
        table.add_row(_plain(name), *(_plain(cell(row)) for row in summary.rows))

    add("wholly right", lambda row: f"{row.accuracy:.2f}")
    for field in first.fields:
        table.add_row(f"  {field}", *(f"{row.fields[field]:.2f}" for row in summary.rows))
    for axis, share in first.axes.items():
        table.add_row(_plain(f"  on {axis} ({share.n})"), *(f"{row.axes[axis].value:.2f}" for row in summary.rows))
    add("retrieval", lambda row: f"{row.retrieval:.2f}")
    if first.calibration:
        add("Brier score", lambda row: f"{row.calibration.brier:.2f}" if row.calibration else "-")
        add("calibration error", lambda row: f"{row.calibration.expected_error:.2f}" if row.calibration else "-")
    if len(summary.rows) > 1:
        add("invalid replies", lambda row: str(row.cost.invalid))
        add("tokens in, out", lambda row: f"{row.cost.input_tokens:,}, {row.cost.output_tokens:,}")
        add("median latency", lambda row: "-" if row.median_seconds is None else f"{row.median_seconds:.1f} s")
        add("sent now, cached", lambda row: f"{row.spent.calls}, {row.spent.cached}")
    return table


def _headline(comparison: Comparison) -> Text:
    return Text.assemble(
        "\n",
        _plain(f"{comparison.label} against {comparison.baseline}: ", "bold"),
        f"wholly right {comparison.accuracy:+.2f} (p = {comparison.p_value:.3f}), ",
        f"retrieval {comparison.retrieval:+.2f}; ",
        f"{len(comparison.fixed)} fixed, {len(comparison.broken)} broken",
    )


def _flips(comparison: Comparison) -> Iterator[Text]:
    yield _headline(comparison)
    for word, flips, colour in (("broken", comparison.broken, "red"), ("fixed", comparison.fixed, "green")):
        for flip in flips[:MOST_CASES_SHOWN]:
            yield Text.assemble((f"  {word} ", colour), _plain(f"{flip.id}: {flip.edit}"))
            yield _plain(f"      {flip.before or 'nothing'}  ->  {flip.after or 'nothing'}")
        yield from _more(len(flips))


def _mistakes(row: Score) -> Iterator[Text]:
    wrong = [case for case in row.cases if not case.right]
    for case in wrong[:MOST_CASES_SHOWN]:
        yield Text.assemble(("  wrong ", "red"), _plain(f"{case.id}: {case.edit}"))
        yield _plain(f"      {case.got or 'nothing'}")
    yield from _more(len(wrong))


def _more(count: int) -> Iterator[Text]:
    if count > MOST_CASES_SHOWN:
        yield Text(f"  and {count - MOST_CASES_SHOWN} more; --json lists them all")


def _plain(text: str, style: str = "") -> Text:
    """A case's or a model's words are neither markup nor terminal codes."""
    return Text("".join(each if each.isprintable() else " " for each in text), style)
