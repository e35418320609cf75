"""Running a lesson's own cells, so that a benchmark measures the code that is taught."""

import contextlib
import io
import linecache
from typing import Any

from authoring.build import lesson_notebook
from tfcourse import building

Names = dict[str, Any]


def run_cells(lesson: str, tag: str, names: Names) -> Names:
    """`names`, and what the lesson's cells with `tag` define when they are run among them."""
    names = dict(names)
    for cell in lesson_notebook(lesson)["cells"]:
        if building.has_tag(cell, tag):
            # AutoGraph reads the source of each function that it traces.
            source, file = cell["source"], f"{lesson}_{cell['id']}.py"
            linecache.cache[file] = (len(source), None, source.splitlines(True), file)
            with contextlib.redirect_stdout(io.StringIO()):
                exec(compile(source, file, "exec"), names)
    return names
