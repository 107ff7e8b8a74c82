import json
import re
import shutil

import pytest

from scripts.run_notebooks import NOTEBOOKS, executed

PATHS = sorted(NOTEBOOKS.glob("*.ipynb"))


def outline(notebook):
    """The kinds of output that each cell has. The clock and the timings differ from run to run."""
    return [[output["output_type"] for output in cell.get("outputs", ())] for cell in notebook["cells"]]


@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)
def test_a_notebook_runs_and_is_stored_with_its_outputs_and_no_widget_or_local_path(path):
    stored = path.read_text(encoding="utf-8")
    assert outline(executed(path)) == outline(json.loads(stored))
    assert not re.findall(r'jupyter\.widget|"stderr"|(?<![\w.#/])/(?:home|root|tmp|Users|var)/', stored)


def test_each_exercise_accepts_its_solution_and_explains_a_wrong_answer(kernel, tmp_path):
    shutil.copy(NOTEBOOKS / "exercises.py", tmp_path)
    kernel.run(f"import sys; sys.path.append({str(tmp_path)!r}); import exercises")
    for name in ("nullable", "optional", "scores", "union", "tree", "percentage"):
        assert kernel.run(f"exercises.{name}.check(exercises.{name}.solution)").text[:6] == "Right:"
    for answer, hint in {
        "nullable.check('number')": "your type refuses a value",
        "nullable.check('unknown')": "your type accepts a value",
        "nullable.check('any')": "a part is `any`",
        "nullable.check('number |')": "Type expected",
        "optional.check('{ repoName: string }')": "a property is missing",
        "percentage.check({'type': 'integer'})": "your schema accepts -1",
        "percentage.check({'type': 'int'})": "your schema is malformed",
    }.items():
        assert hint in kernel.run(f"exercises.{answer}").text
