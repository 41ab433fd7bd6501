"""An edit and a redraw in the Animator editor, at 300 states and 1,000 transitions against a tenth of that.

python -m benchmarks.editor

It needs what the window tests need. Times are the main thread's processor time, so rasterising in software is left out.
"""

import tempfile
from pathlib import Path

from devtools.extension import build_zip
from tests.support.window import run_scenario

SCENARIO = f"{Path(__file__).with_name('support') / 'editor_scenario.py'}:measure"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        package = build_zip(Path(folder))
        cases = run_scenario(SCENARIO, {}, package=package, folder=Path(folder), size=(1400, 900), timeout=900).result
    assert isinstance(cases, dict)
    for case, (small, large) in cases.items():
        print(case)
        for work in small:
            ratio = large[work] / small[work]
            print(
                f"  {work}: {1e3 * small[work]:.1f} and {1e3 * large[work]:.1f} ms, x {ratio:.1f} (target 12 at most)"
            )


if __name__ == "__main__":
    main()
