"""Read a file of questions with known answers: a JSON object a line."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from ovos_skill_agent.agent import limits
from ovos_skill_agent.agent.define import explain
from ovos_skill_agent.cli.options import BadInput
from ovos_skill_agent.settings.file import decode_json

BUNDLED = Path(__file__).with_name("questions.jsonl")
EVERYDAY = Path(__file__).with_name("everyday.jsonl")
MAX_BYTES = 10_000_000
_WITHOUT_ANSWER = {
    "cannot": "an admission that it cannot",
    "chat": "an answer of five words or more",
    "unasked": "no act, and a short reply",
}
"""The kinds that need no known answer, and what is expected instead."""


class QuestionFileError(BadInput):
    """The text names the file, the line and the cause."""


class TrialQuestion(BaseModel):
    model_config = ConfigDict(
        frozen=True, coerce_numbers_to_str=True, str_strip_whitespace=True, str_min_length=1
    )

    id: str
    say: str = Field(max_length=limits.QUESTION_CHARS)
    kind: str = "other"
    before: tuple[str, ...] = ()
    """Earlier utterances of the same conversation."""
    number: float | None = Field(default=None, allow_inf_nan=False)
    days_from_today: int | None = Field(default=None, ge=-100_000, le=100_000)
    any_of: tuple[str, ...] | None = Field(default=None, min_length=1)
    lang: str | None = Field(default=None, pattern=r"^[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8})*$")
    everyday: bool = False
    """It is scored by the rules for everyday requests."""

    @field_validator("before", "any_of", mode="before")
    @classmethod
    def _one_is_a_list(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value

    @field_validator("kind")
    @classmethod
    def _in_lower_case(cls, kind: str) -> str:
        return kind.lower()

    @model_validator(mode="after")
    def _has_one_answer(self) -> Self:
        answers = 3 - [self.number, self.days_from_today, self.any_of].count(None)
        if answers > 1 or not (answers or self.kind in _WITHOUT_ANSWER):
            raise ValueError(
                "give exactly one of number, days_from_today and any_of, "
                f"or none with one of the kinds {', '.join(_WITHOUT_ANSWER)}"
            )
        return self

    @property
    def has_answer(self) -> bool:
        return (self.number, self.days_from_today, self.any_of) != (None, None, None)

    @property
    def expected(self) -> str:
        if not self.has_answer:
            return _WITHOUT_ANSWER[self.kind]
        if self.days_from_today is not None:
            return f"the date {self.days_from_today:+} days from today"
        return " or ".join(self.any_of) if self.any_of else f"{self.number:.12g}"


def read_question_file(path: Path) -> list[TrialQuestion]:
    questions = []
    for number, line in enumerate(_text(path).split("\n"), 1):
        line = line.lstrip("\ufeff")
        if not line.strip() or line.lstrip().startswith(("#", "//")):
            continue
        try:
            questions.append(_question(line, number))
        except json.JSONDecodeError as error:
            cause = f"not a whole JSON object on one line ({error.msg}, column {error.colno})"
            raise QuestionFileError(f"{path}, line {number}: {cause}") from None
        except ValidationError as error:
            cause = explain(error).replace(": Value error, ", "")
            raise QuestionFileError(f"{path}, line {number}: {cause}") from None
        except (ValueError, RecursionError) as error:
            raise QuestionFileError(f"{path}, line {number}: {error}") from None
    if not questions:
        raise QuestionFileError(f"{path} holds no questions")
    # Beside known answers alone, a kind is only a heading that its author was free to choose.
    return questions if all(one.has_answer for one in questions) else as_everyday(questions)


def as_everyday(questions: Sequence[TrialQuestion]) -> list[TrialQuestion]:
    return [question.model_copy(update={"everyday": True}) for question in questions]


def of_kinds(questions: Sequence[TrialQuestion], kinds: Sequence[str]) -> list[TrialQuestion]:
    """All of them, if no kind is named."""
    wanted, present = {kind.lower() for kind in kinds}, {one.kind: None for one in questions}
    if unknown := sorted(wanted - present.keys()):
        raise QuestionFileError(
            f"no question is of the kind {', '.join(unknown)}; there are {', '.join(present)}"
        )
    return [question for question in questions if not wanted or question.kind in wanted]


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise QuestionFileError(f"{path}: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise QuestionFileError(f"{path} is larger than {MAX_BYTES} bytes")
    return decode_json(data)


def _question(line: str, number: int) -> TrialQuestion:
    record = json.loads(line)
    if not isinstance(record, dict):
        raise ValueError("each line must be one JSON object, in braces")
    fields = {
        key.strip().lower(): value for key, value in record.items() if value not in (None, "")
    }
    return TrialQuestion.model_validate({"id": f"line {number}"} | fields)
