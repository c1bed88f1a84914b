"""That scripts/load runs, and writes only its own part of the page. No figure is judged here."""

import json
import subprocess

import pytest
from harness import BIN, ROOT


@pytest.mark.full
def test_the_quick_run(tmp_path):
    page, results = tmp_path / "operations.md", tmp_path / "load.json"
    manual = (ROOT / "docs/operations.md").read_text().partition("Measured by")[0]
    page.write_text(f"{manual}stale\n<!-- to here -->\nkept\n")
    flags = "--quick", "--bin", BIN, "--json", results, "--page", page
    subprocess.run([ROOT / "scripts/load", *flags], check=True, timeout=600)

    text = page.read_text()
    assert text.startswith(manual) and text.endswith("kept\n") and "stale" not in text
    saved = json.loads(results.read_text())
    assert saved["streams"]["answered"] == saved["streams"]["streams"]
    assert saved["overload"][1]["exhausted"] > 0
