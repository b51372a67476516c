"""Plants faults in a copy of the docs, and runs the checks of `make docs` on it. DOCGEN names docgen."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DOCGEN = [os.environ["DOCGEN"], "."]
DOCGEN_CHECK = [os.environ["DOCGEN"], "--check", "."]
CODESPELL = [sys.executable, "-m", "codespell_lib"]
MKDOCS = [sys.executable, "-m", "mkdocs", "build"]


class SiteTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="raglan docs ")
        self.addCleanup(folder.cleanup)
        self.root = Path(folder.name)
        for name in ["docs", "docgen/site"]:
            shutil.copytree(ROOT / name, self.root / name)
        for name in ["README.md", "mkdocs.yml", "pyproject.toml"]:
            shutil.copy(ROOT / name, self.root)

    def run_check(self, command, passes):
        result = subprocess.run(command, cwd=self.root, capture_output=True, text=True, check=False)
        self.assertEqual(result.returncode == 0, passes, result.stdout + result.stderr)
        return result.stdout + result.stderr

    def plant(self, name, old, new):
        path = self.root / name
        self.assertIn(old, path.read_text())
        path.write_text(path.read_text().replace(old, new, 1))

    def test_pages_that_drift_fail_until_they_are_written_again(self):
        self.plant("docs/reference/clip.md", "## Rule", "## Old rule")
        self.plant("docs/pictures/two-levels.svg", ">6<", ">7<")
        self.plant("docs/lod.md", "float32 [5, 2]", "float32 [5, 3]")
        self.plant("README.md", "PoolType::average", "PoolType::median")
        (self.root / "docs/reference/relu.md").unlink()
        shutil.copy(self.root / "docs/reference/abs.md", self.root / "docs/reference/removed.md")
        complaints = self.run_check(DOCGEN_CHECK, passes=False)
        for name in ["clip.md", "two-levels.svg", "lod.md", "README.md", "relu.md", "removed.md"]:
            self.assertRegex(complaints, rf"{name}:\d+ is out of date")
        self.run_check(DOCGEN, passes=True)
        self.run_check(DOCGEN_CHECK, passes=True)

    def test_files_made_by_hand_are_kept_and_checked(self):
        page = self.root / "docs/lod.md"
        page.write_bytes(page.read_bytes().replace(b"\n", b"\r\n"))
        logo = self.root / "docs/pictures/logo.svg"
        logo.write_text("<svg/>")
        self.run_check(DOCGEN_CHECK, passes=True)
        self.run_check(DOCGEN, passes=True)
        self.assertTrue(logo.exists())
        (self.root / "docs/guide").mkdir()
        (self.root / "docs/guide/typed.md").write_text("```cpp\nint x;\n```\n")
        self.assertIn("docs/guide/typed.md:1", self.run_check(DOCGEN_CHECK, passes=False))

    def test_a_misspelling_fails(self):
        self.run_check(CODESPELL, passes=True)
        self.plant("docs/reference/sequence_pool.md", "each sequence", "each sequnce")  # codespell:ignore
        self.assertIn("==> sequence", self.run_check(CODESPELL, passes=False))

    def test_a_broken_link_fails(self):
        self.plant("README.md", "docs/lod.md", "docs/gone.md")
        self.plant("docs/lod.md", "pictures/one-level.svg", "pictures/gone.svg")
        complaints = self.run_check(MKDOCS, passes=False)
        self.assertIn("gone.md", complaints)
        self.assertIn("gone.svg", complaints)

    def test_a_broken_anchor_fails(self):
        self.plant("docs/getting-started.md", "## The three forms", "## Forms")
        self.assertIn("#the-three-forms", self.run_check(MKDOCS, passes=False))

    def test_the_site_has_all_that_it_loads(self):
        self.run_check(MKDOCS, passes=True)
        page = self.root / "build/site/reference/sequence_pool.html"
        html = page.read_text()
        self.assertIn('<div class="math">', html)
        loaded = re.findall(r'(?:src|rel="stylesheet" href)="([^"]+)"', html)
        self.assertTrue(any("katex" in address for address in loaded))
        self.assertEqual([address for address in loaded if not (page.parent / address).is_file()], [])


if __name__ == "__main__":
    unittest.main()
