"""LaTeX maths parsed into MathML, which also rejects whatever is not plain maths."""

import re
from functools import cache
from typing import TYPE_CHECKING
from xml.etree import ElementTree

from examgen.document.inline import Math, runs
from examgen.errors import InputError
from examgen.language import Text, load_language

if TYPE_CHECKING:
    from math_core import LatexToMathML

# What the converter accepts or skips, but TeX would act on.
_PROGRAMMING = re.compile(
    r"\\(?:[gex]?def|let|global|(?:re)?newcommand|providecommand)(?![a-z])|\^\^|(?<!\\)%"
)


@cache
def _converter() -> "LatexToMathML":
    from math_core import LatexToMathML

    return LatexToMathML()


def mathml(tex: str) -> str:
    """A `<math>` element that is well-formed XML."""
    from math_core import LatexError

    try:
        converted = _converter().convert_with_local_state(tex, displaystyle=False)
    except LatexError as error:
        raise InputError(f"the maths ${tex[:80]}$ cannot be set: {error}") from None
    return converted.replace("&ApplyFunction;", "\u2061")


def math_tree(tex: str) -> ElementTree.Element:
    return ElementTree.fromstring(mathml(tex))


def check_maths(text: Text) -> None:
    """Raises an input error unless all that stands between dollars is known maths."""
    for run in runs(text, load_language("en")):
        if isinstance(run, Math):
            if found := _PROGRAMMING.search(run.tex):
                raise InputError(
                    f"the maths ${run.tex[:80]}$ cannot be set: {found[0]} is not maths."
                )
            mathml(run.tex)
