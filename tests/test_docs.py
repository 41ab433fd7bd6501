"""Runs the manual's examples, each page in a folder of its own that holds the demo's export at out/."""

import re
import shlex
import shutil
from urllib.parse import unquote

import pytest

from tests.support import command
from tests.support.shared import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("examples/*.md")])
_BLOCK = re.compile(r"^( *)```(\w*)\n(.*?)^\1```", re.MULTILINE | re.DOTALL)

# One process a page, so that Blender starts once. Python keeps its line numbers in the page.
_RUNNER = """
import ast, sys
from blender_animator.cli.main import main

namespace = {"__name__": "__main__"}
for line, example in ast.literal_eval(open("examples.txt", encoding="utf-8").read()):
    if isinstance(example, str):
        exec(compile("\\n" * line + example, sys.argv[1], "exec"), namespace)
        continue
    try:
        code = main(example)
    except SystemExit as stop:
        code = stop.code
    if code:
        sys.exit(f"{sys.argv[1]}:{line}: blender-animator {example} exited with {code}")
"""


def examples_of(page):
    """(line, example) pairs, where an example is Python source or a command's arguments."""
    text, found = page.read_text(encoding="utf-8"), []
    for block in _BLOCK.finditer(text):
        indent, language, body = block.groups()
        line = text.count("\n", 0, block.start()) + 1
        lines = [row.removeprefix(indent) for row in body.splitlines()]
        if language == "python":
            found.append((line, "\n".join(lines)))
        elif language in ("sh", "bash", "shell"):
            rows = "\n".join(lines).replace("\\\n", " ").splitlines()
            found += [
                (line, shlex.split(row, comments=True)[1:]) for row in rows if row.startswith("blender-animator ")
            ]
    return found


def _named(page):
    return page.relative_to(ROOT).as_posix()


@pytest.mark.parametrize("page", [page for page in PAGES if examples_of(page)], ids=_named)
def test_examples_run(page, demo_out, tmp_path):
    shutil.copytree(demo_out, tmp_path / "out")
    (tmp_path / "examples.txt").write_text(repr(examples_of(page)), encoding="utf-8")
    assert "Traceback" not in command.python("-c", _RUNNER, page, cwd=tmp_path).stderr


@pytest.mark.parametrize("page", PAGES, ids=_named)
def test_links_lead_somewhere(page):
    broken = []
    for link in re.findall(r"\]\(([^)\s]+)\)", _prose(page)):
        path, _, anchor = unquote(link).partition("#")
        target = page.parent / path if path else page
        if "://" not in link and not (target.exists() and (not anchor or anchor in _anchors(target))):
            broken.append(link)
    assert broken == []


def _prose(page):
    return _BLOCK.sub("", page.read_text(encoding="utf-8"))


def _anchors(page):
    headings = re.findall(r"^#+ (.*)", _prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_the_list_of_arrays_is_that_of_the_code():
    from devtools.runtime_arrays import PAGE, page

    assert PAGE.read_text("utf-8") == page(), "the runtime file has changed: run `python -m devtools.runtime_arrays`"
