"""A benchmark as it is stored: `benchmark.json` says how it was made, and `queries.jsonl` holds its queries."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
import numpy as np
from msgspec import Meta, Struct

from cr_refiner.errors import InputError, LibraryError
from cr_refiner.evaluation.intervals import Estimate
from cr_refiner.evaluation.queries import FRAMES, SPLITS, Frame, Query, Split
from cr_refiner.library.library import RoomLibrary

T = TypeVar("T")
FORMAT_VERSION = 1
MANIFEST, QUERIES = "benchmark.json", "queries.jsonl"
FEWEST_QUERIES, MOST_QUERIES = 20, 100_000


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    """With the library, these decide which queries are mined."""

    queries: Annotated[int, Meta(ge=FEWEST_QUERIES, le=MOST_QUERIES)] = 5_000
    seed: int = 42
    comparable: Annotated[float, Meta(ge=0, le=1)] = 0.7
    """The least overlap of furniture between a positive and the edited room."""
    unlike_is_zero_target: bool = False
    """Whether an edit that only unlike rooms meet is kept, as a zero-target query."""


class Layer(Struct, frozen=True):
    name: str
    passed: int
    checked: int


class Audit(Struct, frozen=True):
    """What models made of a sample of the ground truth. A rate is None where no verdict came back."""

    judge: str
    positives_accepted: Estimate | None
    distractors_rejected: Estimate | None
    failed: int
    second_judge: str | None = None
    agreement: Estimate | None = None
    confusion: dict[str, int] = {}
    """How often each pair of verdicts came: "yes/no" is the first judge's yes and the second's no."""


class Manifest(Struct, frozen=True, kw_only=True):
    version: int = FORMAT_VERSION
    settings: Settings
    index: str | None
    library: str
    """A digest of the rooms, since the ground truth is wrong for any others."""
    rooms: int
    embeddings: str
    paraphraser: str
    counts: dict[str, int] = {}
    """How many candidates each step left or lost."""
    layers: tuple[Layer, ...] = ()
    frame_agreement: Estimate | None = None
    """Of the rooms that meet a direction in the anchor frame, the share that meet it in the world frame too."""
    audit: Audit | None = None


class _Versioned(Struct):
    version: int


@dataclass(frozen=True)
class Benchmark:
    manifest: Manifest
    queries: tuple[Query, ...]
    library: RoomLibrary

    @staticmethod
    def open(path: str | Path, library: RoomLibrary | None = None) -> "Benchmark":
        """With no `library`, the index that it was built from is opened."""
        manifest = read_manifest(path := Path(path))
        if library is None:
            if manifest.index is None:
                raise InputError(f"{path} was built from a library in memory; name that library to open it")
            try:
                library = RoomLibrary.open((path / manifest.index).resolve())
            except LibraryError as error:
                raise LibraryError(f"{path} needs its library; if that has moved, pass --index ({error})") from None
        if library_digest(library) != manifest.library:
            raise InputError(
                f"{path} was built from other rooms than this library holds now, so its ground truth does not apply; "
                "name the original index, or build the benchmark again"
            )
        lines = enumerate(_read(path / QUERIES).splitlines(), start=1)
        queries = tuple(decoded(line, Query, f"{path / QUERIES}, line {n}") for n, line in lines if line.strip())
        _check(queries, library, path / QUERIES)
        return Benchmark(manifest, queries, library)

    def save(self, path: Path) -> None:
        # The manifest goes first and comes last, so that no interruption pairs it with other queries.
        (path / MANIFEST).unlink(missing_ok=True)
        write_whole(path / QUERIES, msgspec.json.Encoder().encode_lines(self.queries))
        write_whole(path / MANIFEST, msgspec.json.format(msgspec.json.encode(self.manifest)))

    def select(self, *splits: Split, frame: Frame | None = None) -> list[Query]:
        """The queries of some splits, or of all. With a frame, directions in the other are left out."""
        if not set(splits) <= set(SPLITS) or frame not in (None, *FRAMES):
            raise InputError(f"the splits are {', '.join(SPLITS)}, and the frames {' and '.join(FRAMES)}")
        return [q for q in self.queries if q.split in (splits or SPLITS) and (frame is None or q.in_frame(frame))]

    def summary(self) -> dict[str, Any]:
        """Plain JSON values: how it was made, and what it holds."""
        sizes = [len(query.positives) for query in self.queries if query.positives] or [0]
        return {
            **msgspec.to_builtins(self.manifest),
            "queries": len(self.queries),
            "splits": {split: len(self.select(split)) for split in SPLITS},
            "zero_target": sum(not query.positives for query in self.queries),
            "positives": {"median": float(np.median(sizes)), "mean": round(float(np.mean(sizes)), 1)},
        }

    def facts(self) -> list[tuple[str, str]]:
        """The summary in words, as names and values."""
        made, summary = self.manifest, self.summary()
        splits = ", ".join(f"{count:,} {split}" for split, count in summary["splits"].items())
        facts = [
            ("Queries", f"{len(self.queries):,}: {splits}"),
            ("Zero-target queries", f"{summary['zero_target']:,}"),
            ("Positives a query", "median {median:g}, mean {mean:g}".format(**summary["positives"])),
            ("Broadly comparable", f"furniture overlaps by {made.settings.comparable:g} or more"),
            ("Seed", str(made.settings.seed)),
            ("Sentences from", made.paraphraser),
            ("Distractors from", made.embeddings),
            *((name[:1].upper() + name[1:], f"{count:,}") for name, count in made.counts.items()),
            *((each.name, f"{each.passed / each.checked:.1%} of {each.checked:,}") for each in made.layers),
            ("Agreement of the two frames", _share(made.frame_agreement)),
        ]
        if not (audit := made.audit):
            return [*facts, ("Judge audit", "not run: needs a model")]
        facts.append((f"Distractors that {audit.judge} rejects", _share(audit.distractors_rejected)))
        facts.append((f"Positives that {audit.judge} accepts", _share(audit.positives_accepted)))
        agreement = _share(audit.agreement) if audit.second_judge else "not run: needs a second model"
        return [*facts, (f"Agreement with {audit.second_judge or 'another judge'}", agreement)]


def _share(estimate: Estimate | None) -> str:
    return f"{estimate:.1%} of {estimate.n:,}" if estimate else "nothing to measure"


def read_manifest(path: Path) -> Manifest:
    if not (file := path / MANIFEST).is_file():
        raise InputError(f"{path} holds no finished benchmark; make one with `cr-refiner benchmark build --out {path}`")
    data = _read(file)
    if (version := decoded(data, _Versioned, file).version) > FORMAT_VERSION:
        raise InputError(f"{file} is in format {version}, and this cr-refiner reads {FORMAT_VERSION}; upgrade it")
    return decoded(data, Manifest, file)


def library_digest(library: RoomLibrary) -> str:
    rooms = sorted(zip(library, np.asarray(library.digests).tolist(), strict=True))
    return hashlib.sha256(msgspec.json.encode(rooms)).hexdigest()[:32]


def write_whole(file: Path, data: bytes) -> None:
    """A reader finds the old file or the new one, never a part."""
    partial = file.with_name(f".{file.name}.partial")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(data)
        partial.replace(file)
    except OSError as error:
        raise InputError(f"cannot write {file}: {error.strerror}") from None


def _read(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None


def decoded(data: bytes, form: type[T], place: object) -> T:
    try:
        return msgspec.json.decode(data, type=form)
    except (msgspec.MsgspecError, UnicodeError, RecursionError) as error:
        raise InputError(f"{place}: {error}; mend it, or remove it and build again") from None


def _check(queries: tuple[Query, ...], library: RoomLibrary, file: Path) -> None:
    rooms, seen = set(library), set()
    for query in queries:
        faults = {
            "its id is used twice": query.id in seen,
            "it has no change": not query.operator.changes,
            f"it has no {query.register} sentence": not query.sentences.get(query.register, "").strip(),
            "it names a room that the library lacks": not rooms >= {query.room, *query.positives, *query.hard_subset},
            "its hard subset holds none of its positives": bool(query.positives)
            and set(query.hard_subset).isdisjoint(query.positives),
        }
        if fault := next((fault for fault, found in faults.items() if found), None):
            raise InputError(f"{file}, query {query.id}: {fault}; mend it, or build the benchmark again")
        seen.add(query.id)
