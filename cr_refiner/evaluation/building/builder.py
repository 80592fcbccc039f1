"""Builds a benchmark from a library. What needs no model comes first, so that no call is paid for in vain."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from pathlib import Path

import msgspec
from langchain_core.embeddings import Embeddings
from langchain_core.language_models import BaseChatModel

from cr_refiner.chains.audit import AuditJudge
from cr_refiner.chains.calling import ModelCaller
from cr_refiner.errors import InputError
from cr_refiner.evaluation.asking import Progress, quietly
from cr_refiner.evaluation.benchmark import (
    FORMAT_VERSION,
    MANIFEST,
    Benchmark,
    Manifest,
    Settings,
    decoded,
    library_digest,
    read_manifest,
    write_whole,
)
from cr_refiner.evaluation.building.audit import audit
from cr_refiner.evaluation.building.distractors import DISTRACTORS, with_hard_subsets
from cr_refiner.evaluation.building.mining import FURNITURE
from cr_refiner.evaluation.building.sampling import Sample, sample_queries
from cr_refiner.evaluation.building.splits import stratified
from cr_refiner.evaluation.building.validation import Checks
from cr_refiner.evaluation.building.wording import Wording
from cr_refiner.evaluation.trec import write_qrels
from cr_refiner.library.library import RoomLibrary
from cr_refiner.retrievers.embeddings import embeddings_named, name_of
from cr_refiner.retrievers.text import CaptionRetriever

_UNFINISHED = "unfinished"


@dataclass(frozen=True)
class Models:
    """The chat models of a build. Each is optional."""

    paraphraser: BaseChatModel | ModelCaller | None = None
    judges: Sequence[BaseChatModel | ModelCaller] = ()
    """One for the audit, or two for their agreement as well."""
    audited: int = 500
    """How many queries the judges see."""
    prompts: str | Path | None = None


def build_benchmark(
    library: RoomLibrary,
    path: str | Path | None = None,
    *,
    queries: int = 5_000,
    seed: int = 42,
    comparable: float = Settings().comparable,
    unlike_is_zero_target: bool = False,
    embeddings: Embeddings | None = None,
    models: Models | None = None,
    on_progress: Progress = quietly,
) -> Benchmark:
    """Up to `queries` queries, stored in `path` if there is one. After an interruption, the same call resumes."""
    settings = _checked(Settings(queries, seed, comparable, unlike_is_zero_target))
    models, folder = models or Models(), Path(path) if path else None
    if len(models.judges) > 2 or models.audited < 1:
        raise InputError("an audit takes one judge or two, and at least one query")
    judges = [AuditJudge(judge, prompts=models.prompts) for judge in models.judges]
    caller = ModelCaller.of(models.paraphraser) if models.paraphraser else None
    embeddings = embeddings or embeddings_named()
    index = _path_from(folder, library.path)
    manifest = Manifest(
        settings=settings, index=index, library=library_digest(library), rooms=len(library),
        embeddings=name_of(embeddings), paraphraser=caller.name if caller else "templates",
    )  # fmt: skip
    if folder:
        _check_folder(folder, manifest)

    sample = _sample(library, manifest, folder, on_progress)
    progress = partial(on_progress, "Embedding")
    vectors = CaptionRetriever(library=library, embeddings=embeddings, on_progress=progress).room_vectors()
    with_subsets = with_hard_subsets(sample.queries, library, vectors, seed)
    wording, checks = Wording(library, caller, models.prompts, on_progress), Checks()
    worded = wording.word(with_subsets, seed)
    kept = stratified(wording.passing(worded, checks), seed)
    counts = sample.counts | {
        "dropped, short of distractors": len(sample.queries) - len(with_subsets),
        "dropped, not paraphrased": len(with_subsets) - len(worded),
        "dropped at L1, L2 or L5": len(worded) - len(kept),
    }
    if not any(query.positives and query.split == "test" for query in kept):
        raise InputError(_why_too_few(counts))
    manifest = msgspec.structs.replace(
        manifest,
        counts=counts,
        layers=tuple(sorted(sample.layers + checks.layers(), key=attrgetter("name"))),
        frame_agreement=sample.frame_agreement,
        audit=audit(kept, library, judges, models.audited, seed, on_progress) if judges else None,
    )
    benchmark = Benchmark(manifest, tuple(kept), library)
    if folder:
        _store(benchmark, folder)
    return benchmark


def _checked(settings: Settings) -> Settings:
    try:
        return msgspec.convert(msgspec.structs.asdict(settings), Settings)
    except msgspec.ValidationError as error:
        cause, _, name = str(error).replace("`", "").partition(" - at $.")
        raise InputError(f"{name}: {cause.lower()}") from None


def _path_from(folder: Path | None, index: Path | None) -> str | None:
    """Relative, so that the two can move together and a shared benchmark names no home folder."""
    return os.path.relpath(index.resolve(), folder.resolve()) if folder and index else None


def _check_folder(folder: Path, manifest: Manifest) -> None:
    """Figures may have been published on what is there, so only the same benchmark may replace it."""
    recipe = attrgetter("settings", "library", "embeddings", "paraphraser")
    if (folder / MANIFEST).exists():
        if recipe(read_manifest(folder)) != recipe(manifest):
            raise InputError(f"{folder} holds a benchmark of other rooms or settings; remove it, or name a new folder")
    elif folder.exists() and (not folder.is_dir() or (any(folder.iterdir()) and not (folder / _UNFINISHED).is_dir())):
        raise InputError(f"{folder} is in use, and not by a benchmark; name a new or empty folder")


def _sample(library: RoomLibrary, manifest: Manifest, folder: Path | None, on_progress: Progress) -> Sample:
    settings = manifest.settings
    key = msgspec.json.encode([FORMAT_VERSION, settings, manifest.library, library.vocabulary.fingerprint])
    file = folder / _UNFINISHED / f"{hashlib.sha256(key).hexdigest()[:16]}.json" if folder else None
    if file and file.exists():
        return decoded(file.read_bytes(), Sample, file)
    sample = sample_queries(library, settings, lambda done: on_progress("Mining queries", done, settings.queries))
    if not sample.queries:
        raise InputError(_why_too_few(sample.counts))
    if file:
        write_whole(file, msgspec.json.encode(sample))
    return sample


def _store(benchmark: Benchmark, folder: Path) -> None:
    write_qrels(benchmark, folder / "qrels")
    benchmark.save(folder)
    for file in (folder / _UNFINISHED).iterdir():
        file.unlink()
    (folder / _UNFINISHED).rmdir()


def _why_too_few(counts: dict[str, int]) -> str:
    return (
        f"this library gives no query to test on ({', '.join(f'{name}: {n:,}' for name, n in counts.items())}); "
        f"it needs well over {DISTRACTORS} rooms of one type, with {FURNITURE[0]} to {FURNITURE[-1]} pieces of "
        "furniture each, and styles, materials, sizes or positions to edit"
    )
