"""Read a user's coding rules."""

from pathlib import Path

from design_envs.fbs.scheme import BUILT_IN_STAGES, NO_RULE, Scheme
from design_envs.tables import NoHeaderError, is_error, is_summary, read_table

_PATTERN = ("action", "pattern", "rule")
_STAGE = ("stage", "state", "code", "category")


def read_rules(path: str | Path, column: str = "seven") -> Scheme:
    """A table of `action` patterns, each with its `stage` or "drop".

    An edited copy of the built-in rules has a column for each scheme instead, and `column` picks one. So
    does a report's `coding.csv`, whose rows that still say "no rule" are passed over.
    """
    if not Path(path).is_file():
        raise ValueError(
            f'a scheme is "six", "seven", "actions" or a rules file, and there is no file {path}'
        )
    try:
        table = read_table(path, lambda keys: any(key in _PATTERN for key in keys) and len(set(keys)) > 1)
    except NoHeaderError:
        raise ValueError(f'{path}: a rules file needs the columns "action" and "stage"') from None
    patterns, stages = table.find(*_PATTERN), table.find(*_STAGE, column, *BUILT_IN_STAGES)
    if patterns is None or stages is None:
        raise ValueError(f'{path}: a rules file needs the columns "action" and "stage"')
    rules, names = [], table.text(stages)
    for row, (pattern, stage) in enumerate(zip(table.text(patterns), names, strict=True)):
        is_total = row == len(table) - 1 and is_summary(pattern) and names.count(stage) == 1
        if stage == NO_RULE or (
            is_total and (not stage or (stage.isdecimal() and not table.is_numeric(stages)))
        ):
            continue
        for place, cell in (patterns, pattern), (stages, stage):
            if is_error(cell):
                raise table.error(place, cell)
        if not (pattern and stage):
            raise ValueError(f'{table.where(row)}: a rule needs both an action and a stage, or "drop"')
        rules.append((pattern, stage))
    name = table.keys[stages] if table.keys[stages] in BUILT_IN_STAGES else "own"
    try:
        return Scheme.from_rules(f"{name} (rules file)", rules)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
