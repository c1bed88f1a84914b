"""What the packages hold: as built, or as installed when scripts/test-packages runs the tests."""

import importlib
import re
import sys
from pathlib import Path

import pytest
from harness import BIN, ENVIRONMENT, ROOT

INSTALLED = Path("/usr/bin") == BIN
BUILD = BIN.parent if (BIN.parent / "CMakeCache.txt").exists() else ROOT / "build"
PROGRAMS = Path(__file__).parent / "programs"
PYTHON_ENVIRONMENT = ENVIRONMENT | ({} if INSTALLED else {"PYTHONPATH": str(BUILD / "python")})


def skip_if_sanitized():
    cache = "" if INSTALLED else (BUILD / "CMakeCache.txt").read_text()
    if re.search(r"^DARKMATTER_SANITIZE:STRING=.", cache, re.MULTILINE):
        pytest.skip("a plain program cannot load a sanitized library", allow_module_level=True)


def import_darkmatter():
    skip_if_sanitized()
    if not INSTALLED:
        sys.path.insert(0, str(BUILD / "python"))
    return importlib.import_module("darkmatter")


def examples(page, language):
    """The code blocks of a page in docs/."""
    text = (ROOT / "docs" / page).read_text()
    blocks = re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)
    assert blocks
    return blocks


def publish_breached(deployment):
    """The set that the examples use."""
    deployment.run("set", "build", "breached", input="password123\nletmein\n")
    return deployment
