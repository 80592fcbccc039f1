"""The report as one self-contained page, with no script."""

from base64 import b64encode
from pathlib import Path
from typing import TYPE_CHECKING

from jinja2 import Environment, StrictUndefined

from cr_refiner.evaluation.report import figures
from cr_refiner.evaluation.report.tables import Table
from cr_refiner.library.library import RoomLibrary
from cr_refiner.rooms.traits import trait_reader
from cr_refiner.views.plan import Mark, draw_plan

if TYPE_CHECKING:
    from cr_refiner.evaluation.report.report import Report


def report_page(report: "Report") -> str:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string(Path(__file__).with_suffix(".html").read_text(encoding="utf-8"))
    return template.render(
        report=report,
        summary=report.benchmark.summary(),
        manifest=report.benchmark.manifest,
        figures={frame: _figures(tables) for frame, tables in report.tables.items()},
        plan=lambda room, kinds: _plan(report.benchmark.library, room, kinds),
    )


def _figures(tables: dict[str, Table]) -> dict[int, str]:
    return {
        3: _as_address(figures.recall_figure(tables["8"], tables["2"])),
        4: _as_address(figures.pipeline_figure(tables["9"])),
        5: _as_address(figures.ablation_figure(tables["5"])),
    }


def _plan(library: RoomLibrary, room_id: str, kinds: tuple[str, ...]) -> str:
    room, tags = library[room_id], {f"kind:{kind}" for kind in kinds}
    traits = map(trait_reader(library.vocabulary), room.objects)
    marks: dict[int, Mark] = {n: "changed" for n, each in enumerate(traits) if each.tags & tags}
    return _as_address(draw_plan(room, marks=marks, vocabulary=library.vocabulary))


def _as_address(svg: str) -> str:
    return f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
