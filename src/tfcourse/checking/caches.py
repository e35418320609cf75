"""Judging an answer that keeps its results on disk."""

from typing import Any

from tfcourse.checking.answer import Answer
from tfcourse.checking.expect import expect


def expect_cache_survives_restart(answer: Answer, *args: Any) -> None:
    """The answer has cached its result for `args`, and a new Python would find it."""
    expect(
        answer.dataset(*args, via="restart.called").total_reads == 0,
        "After a restart of Python, the results on disk would not be found. Python's own `hash` "
        "gives other numbers for text each time: use the text itself, or `hashlib`.",
    )
