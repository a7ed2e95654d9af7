"""Write a table as CSV, Markdown and LaTeX."""

import re
from pathlib import Path

from design_benchmarks.blocks import Table
from design_envs._support.files import replacing
from design_envs._support.text import printable
from design_envs.tables import write_csv

_LATEX = {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": r"\textless{}",
    ">": r"\textgreater{}", "|": r"\textbar{}", "†": r"\dag{}", "‡": r"\ddag{}", "°": r"$^\circ$",
    "§": r"\S{}", "[": "{[}", "*": "{*}", **{letter: "\\" + letter for letter in "&%$#_{}"},
}  # fmt: skip


def export_table(table: Table, stem: Path) -> None:
    """Write `stem.csv`, which keeps every digit, `stem.md` and `stem.tex`."""
    write_csv(stem.with_suffix(".csv"), table.columns, table.rows)
    for suffix, text in (".md", to_markdown(table)), (".tex", to_latex(table)):
        with replacing(stem.with_suffix(suffix)) as scratch:
            scratch.write_text(text, encoding="utf-8")


def to_markdown(table: Table) -> str:
    header, *rows = (
        [re.sub(r"[\\`*_\[\]<>|&$~]", r"\\\g<0>", cell) for cell in row] for row in _cells(table)
    )
    rule = ["---:" if numeric else "---" for numeric in table.numeric_columns()]
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, rule, *rows])


def to_latex(table: Table) -> str:
    """A `tabular`, with the rules of the booktabs package."""
    header, *rows = (
        " & ".join(c.translate(str.maketrans(_LATEX)) for c in row) + r" \\" for row in _cells(table)
    )
    alignment = "".join("r" if numeric else "l" for numeric in table.numeric_columns())
    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", header, r"\midrule", *rows, r"\bottomrule"]
    return "\n".join([*lines, r"\end{tabular}", ""])


def _cells(table: Table) -> list[list[str]]:
    rows = [table.columns, *table.rows]
    return [[" ".join(printable(table.show(cell), " ").split()) for cell in row] for row in rows]
