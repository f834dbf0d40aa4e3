"""Exercises: checking an answer, making handouts, and looking after a learner's copy."""

import sys

from .checks import NotAttempted, WrongAnswer, exercise

__all__ = ["NotAttempted", "WrongAnswer", "exercise"]

# jsonschema, and so nbformat, spends two seconds building this optional parser of IRIs. Every
# command, worker and student's kernel would wait for it, and none of them uses it.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
