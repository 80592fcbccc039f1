"""What an import read, what it left out and why."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from cr_refiner.rooms.vocabulary import Vocabulary

MAX_FAILURES_KEPT = 100
_MOST_NAMES_KEPT = 10_000


@dataclass
class Account:
    rooms: int = 0
    files: int = 0
    """Files that gave at least one room."""
    failures: list[str] = field(default_factory=list)
    """The first hundred faults, each with its file, line and cause."""
    failed: int = 0
    """How many faults there were in all."""
    left_out: dict[str, Counter[str]] = field(default_factory=dict)
    """For each reason, the names of what was left out for it."""
    notes: list[str] = field(default_factory=list)
    unknown: Counter[str] = field(default_factory=Counter)
    """Categories that the vocabulary lacks, and how many objects have each."""

    def fail(self, message: str) -> None:
        self.failed += 1
        if len(self.failures) < MAX_FAILURES_KEPT:
            self.failures.append(message)

    def leave_out(self, name: str, reason: str) -> None:
        self.left_out.setdefault(reason, Counter())[name] += 1

    def note(self, remark: str) -> None:
        if remark not in self.notes and len(self.notes) < MAX_FAILURES_KEPT:
            self.notes.append(remark)

    def count_unknown(self, categories: Iterable[str], vocabulary: Vocabulary) -> None:
        for name, count in Counter(categories).items():
            if vocabulary.kinds.resolve(name) not in vocabulary.kinds:
                self.unknown[name] += count
        if len(self.unknown) > 2 * _MOST_NAMES_KEPT:
            self.unknown = Counter(dict(self.unknown.most_common(_MOST_NAMES_KEPT)))

    def absorb(self, other: "Account") -> None:
        """Takes in what another process found wrong with a file, or left out of it."""
        self.failures += other.failures[: MAX_FAILURES_KEPT - len(self.failures)]
        self.failed += other.failed
        for reason, names in other.left_out.items():
            self.left_out.setdefault(reason, Counter()).update(names)
        for remark in other.notes:
            self.note(remark)

    def lines(self) -> list[str]:
        """The account in a few lines. The faults themselves are in `failures`."""
        lines = [f"Read {_counted(self.rooms, 'room')} from {_counted(self.files, 'file')}."]
        if self.failed:
            kept = f"; the first {len(self.failures)} are named" if self.failed > len(self.failures) else ""
            lines.append(f"Could not read {self.failed:,} of the files, lines or rooms{kept}.")
        lines += [
            f"Left out {names.total():,} ({why}): {_commonest(names, 3)}." for why, names in self.left_out.items()
        ]
        lines += self.notes[:5]
        if self.unknown:
            lines.append(
                f"Kept {_counted(len(self.unknown), 'unknown name')}, matched as text: {_commonest(self.unknown, 5)}. "
                'To map one, pass --vocabulary FILE, with a line such as "cabinet" = { labels = ["NAME"] } '
                "under [kinds]."
            )
        return lines


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _commonest(names: Counter[str], most: int) -> str:
    shown = [shortened(name) + (f" ({count:,})" if count > 1 else "") for name, count in names.most_common(most)]
    return ", ".join(shown) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def shortened(text: str, most: int = 60) -> str:
    """A file's text, fit for one line of a message."""
    printable = "".join(char if char.isprintable() else " " for char in text[:most])
    return printable + ("…" if len(text) > most else "")
