"""Vectors kept on disk by the hash of what they embed, so that only new or changed things are embedded."""

import logging
import tempfile
import time
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_hexdigest

from cr_refiner.errors import InputError, LibraryError

Vectors = NDArray[np.float32]
Keys = NDArray[np.uint64]
Progress = Callable[[int, int], object]
"""Told how many vectors are done, and how many there are to do."""

VERSION = 1
_SECONDS_BETWEEN_SAVES = 30.0
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class VectorCache:
    """One embedder's file. It is read from the first folder that has it whole, and written to the first that lets us.

    `probe` is the embedder's vector for a fixed text. It tells apart two embedders that go by one name.
    """

    folders: Sequence[Path]
    embedder: str
    probe: Vectors
    batch: int

    def vectors(
        self, keys: Keys, embed: Callable[[list[int]], Vectors], *, prune: bool, on_progress: Progress | None = None
    ) -> Vectors:
        """A row for each key. `embed` is given places in `keys`; `prune` forgets the vectors of other keys."""
        known, stored = self._read()
        _, first = np.unique(keys, return_index=True)
        missing = np.sort(first[~np.isin(keys[first], known)])
        if prune and not (wanted := np.isin(known, keys)).all():
            known, stored = known[wanted], stored[wanted]
            if not len(missing):
                self._write(known, stored)
        if len(missing):
            old, known = len(known), np.concatenate((known, keys[missing]))
            stored = np.pad(stored, ((0, len(missing)), (0, 0)))
            self._fill(known, stored, old, lambda at: embed(missing[at].tolist()), on_progress)
        if np.array_equal(known, keys):
            return stored
        order = known.argsort()
        return stored[order[np.searchsorted(known, keys, sorter=order)]]

    def _fill(
        self, keys: Keys, vectors: Vectors, old: int, embed: Callable[[slice], Vectors], on_progress: Progress | None
    ) -> None:
        """Saves as it goes, and when it is interrupted: an hour's embedding is not lost to a dropped connection."""
        done, next_save = old, time.monotonic() + _SECONDS_BETWEEN_SAVES
        try:
            while done < len(keys):
                end = min(done + self.batch, len(keys))
                fresh = embed(slice(done - old, end - old))
                if fresh.shape != (end - done, len(self.probe)):
                    raise InputError(f"{self.embedder} gave vectors of shape {fresh.shape} for {end - done} texts")
                vectors[done:end], done = fresh, end
                if on_progress:
                    on_progress(done - old, len(keys) - old)
                if done < len(keys) and (start := time.monotonic()) > next_save:
                    self._write(keys[:done], vectors[:done])
                    next_save = time.monotonic() + max(_SECONDS_BETWEEN_SAVES, 20 * (time.monotonic() - start))
        finally:
            if done > old:
                self._write(keys[:done], vectors[:done])

    @property
    def _name(self) -> str:
        return f"{xxh3_64_hexdigest(self.embedder.encode())}.npz"

    def _read(self) -> tuple[Keys, Vectors]:
        """What every folder holds: a read-only library's own vectors, with those that were added elsewhere."""
        found = [held for folder in self.folders if (held := self._read_file(folder / self._name))]
        if len(found) == 1:
            return found[0]
        found.append((np.empty(0, np.uint64), np.empty((0, len(self.probe)), np.float32)))
        keys, first = np.unique(np.concatenate([keys for keys, _ in found]), return_index=True)
        return keys, np.concatenate([vectors for _, vectors in found])[first]

    def _read_file(self, path: Path) -> tuple[Keys, Vectors] | None:
        try:
            with path.open("rb") as raw, np.lib.npyio.NpzFile(raw, allow_pickle=False) as file:
                if (version := int(file["version"])) > VERSION:
                    raise LibraryError(
                        f"{path} is in format {version}, and this release reads {VERSION}; upgrade, or delete the file"
                    )
                probe, keys, vectors = file["probe"], file["keys"], file["vectors"]
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (OSError, ValueError, TypeError, KeyError, EOFError, NotImplementedError, zipfile.BadZipFile) as error:
            _log.warning("%s cannot be read (%s), so its vectors are worked out again", path, error)
            return None
        whole = keys.dtype == np.uint64 and vectors.dtype == np.float32 and vectors.shape == (keys.size, probe.size)
        # A hosted model gives slightly different numbers each time.
        same = probe.shape == self.probe.shape and np.linalg.norm(probe - self.probe) < 0.05
        return (keys, vectors) if whole and same else None

    def _write(self, keys: Keys, vectors: Vectors) -> None:
        for folder in self.folders:
            try:
                folder.mkdir(parents=True, exist_ok=True)
                with tempfile.TemporaryDirectory(dir=folder, prefix=".writing-") as scratch:
                    draft = Path(scratch, self._name)
                    np.savez(
                        draft, version=VERSION, embedder=self.embedder, probe=self.probe, keys=keys, vectors=vectors
                    )
                    draft.replace(folder / self._name)
                return
            except OSError as error:
                _log.info("vectors cannot be kept in %s: %s", folder, error)


def unit_rows(vectors: Vectors) -> Vectors:
    """Each row scaled, in place, to length 1; a row of zeros stays so."""
    vectors /= np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32(1e-12))
    return vectors
