"""Every Python and shell block of the README and the docs runs, in page order, in a folder of demo rooms."""

import importlib.util
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?:^<!-- (needs|not run): (.*?) -->\n+)?^```(\w*)\n((?s:.*?))^```$", re.MULTILINE)
SERVICES = {
    "model": {"CR_REFINER_MODEL": "CR_REFINER_TEST_MODEL", "CR_REFINER_BASE_URL": "CR_REFINER_TEST_MODEL_URL"},
    "postgres": {"DATABASE_URL": "CR_REFINER_TEST_DATABASE_URL"},
    "embeddings": {},
}


def is_here(service):
    if service == "embeddings":
        return importlib.util.find_spec("sentence_transformers") is not None
    return all(source in os.environ for source in SERVICES[service].values())


def blocks_of(page):
    return [
        (language, code, re.findall(r"\w+", what) if mark else [])
        for mark, what, language, code in BLOCK.findall(page.read_text(encoding="utf-8"))
        if language in ("python", "sh") and mark != "not run"
    ]


@pytest.mark.parametrize("page", [page for page in PAGES if blocks_of(page)], ids=lambda page: page.name)
def test_the_examples_run(page, demo_library, tmp_path):
    shutil.copytree(demo_library.path, tmp_path / "index")
    (tmp_path / "rooms.jsonl").write_bytes(b"".join(room.to_bytes() + b"\n" for room in demo_library.rooms()))
    # One interpreter runs the page, so that a Python block sees the names of those before it.
    script, missing = ["import os, subprocess"], set()
    for language, code, needs in blocks_of(page):
        if absent := {service for service in needs if not is_here(service)}:
            missing |= absent
            continue
        settings = {name: os.environ[source] for service in needs for name, source in SERVICES[service].items()}
        script.append(f"os.environ.update({settings!r})")
        script.append(
            code if language == "python" else f"subprocess.run(['bash', '-eo', 'pipefail', '-c', {code!r}], check=True)"
        )
        script += [f"del os.environ[{name!r}]" for name in settings]
    (tmp_path / "page.py").write_text("\n".join(script), encoding="utf-8")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    run = subprocess.run(
        [sys.executable, "page.py"], cwd=tmp_path, env=os.environ | {"PATH": path}, stdin=subprocess.DEVNULL,
        capture_output=True, text=True, timeout=600,
    )  # fmt: skip
    assert run.returncode == 0, run.stderr[-3000:]
    if missing:
        pytest.skip(f"the other examples ran, but not those that need: {', '.join(sorted(missing))}")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", BLOCK.sub("", page.read_text(encoding="utf-8")))
    assert [link for link in links if not (page.parent / link).exists()] == []
