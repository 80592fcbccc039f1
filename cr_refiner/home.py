"""Where the package keeps what belongs to no index: conversations and cached model replies."""

import os
from pathlib import Path


def home_folder() -> Path:
    """`CR_REFINER_HOME`, or `~/.cr-refiner`; only its owner may read it."""
    folder = Path(os.environ.get("CR_REFINER_HOME") or Path.home() / ".cr-refiner")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
