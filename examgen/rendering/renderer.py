"""What every output format shares: a block is laid out once, then filled for each student."""

import itertools
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, ClassVar

import jinja2
from jinja2.bccache import Bucket
from platformdirs import user_cache_path

from examgen.document.blocks import Block, Varying, for_variant
from examgen.document.inline import Inline, runs
from examgen.document.values import Slot, Values, split_slots
from examgen.language import Language, _
from examgen.worksheet.printing import SEPARATOR

HOLE = r"\text{QZ%dQZ}"
"""How a number's place looks in the LaTeX that `Renderer.math` gets."""

_DECIMAL = re.compile(r"(\d+\.\d+)")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f]")


class _Compiled(jinja2.FileSystemBytecodeCache):
    """Keeps compiled templates between runs, where the user's cache folder allows it."""

    def __init__(self, renderer: str) -> None:
        super().__init__(str(user_cache_path("examgen") / "templates"), f"{renderer}-%s")

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(Exception):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            Path(self.directory).mkdir(parents=True, exist_ok=True)
            super().dump_bytecode(bucket)


class Renderer(ABC):
    """A format says how to write words, maths and numbers; its `blocks.j2` lays out blocks.

    That template has a macro for each kind of block, named as the block's class in lower case.
    """

    folder: ClassVar[str]
    """The format's folder in `templates/`."""
    syntax: ClassVar[dict[str, Any]] = {}
    """Jinja settings, for a format whose own syntax clashes with Jinja's."""
    hole: ClassVar[re.Pattern[str]]
    """What `math` turns a `HOLE` into, with its index as the only group."""

    def __init__(self, language: Language, own_templates: Path | None = None) -> None:
        self.language = language
        loaders: list[jinja2.BaseLoader] = [jinja2.PackageLoader("examgen.templates", "")]
        if own_templates:
            loaders.insert(0, jinja2.FileSystemLoader(own_templates))
        self.jinja = jinja2.Environment(
            loader=jinja2.ChoiceLoader(loaders),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
            bytecode_cache=None if own_templates else _Compiled(type(self).__name__),
            **self.syntax,
        )
        self.jinja.filters["inline"] = self.inline
        self.jinja.globals |= {"_": lambda *a, **k: self.inline(_(*a, **k)), "language": language}
        self._math = lru_cache(maxsize=20_000)(self._math_with_slots)

    @abstractmethod
    def escape(self, words: str) -> str:
        """Words that show as typed."""

    @abstractmethod
    def math(self, tex: str) -> str:
        """Inline maths from LaTeX that may hold `HOLE`s and `BREAK`s."""

    @abstractmethod
    def number(self, digits: str, bracket: bool) -> str:
        """A number within maths. `digits` has the language's decimal mark, and "-" for minus."""

    def template(self, name: str) -> jinja2.Template:
        return self.jinja.get_template(f"{self.folder}/{name}.j2")

    def inline(self, text: Inline) -> str:
        """Running text, with its slots left for `fill`."""
        return "".join(
            self.escape(_CONTROL.sub("", run)) if isinstance(run, str) else self._math(run.tex)
            for run in runs(text, self.language)
        )

    def blocks(self, blocks: Iterable[Block]) -> str:
        """Blocks, none of them `Varying`, with their slots left for `fill`."""
        return "".join(getattr(self._macros, type(b).__name__.lower())(b) for b in blocks)

    def filler(self, values: Values) -> Callable[[str, int], str]:
        """A function that puts one row's numbers into the slots of a rendered text."""

        @lru_cache(maxsize=4096)
        def written(digits: str, bracket: bool) -> str:
            local = digits.replace(".", self.language.decimal_mark)
            return self.number(local, bracket and digits.startswith("-"))

        @cache
        def column(slot: Slot) -> list[str]:
            return [written(digits, slot.bracket) for digits in values.texts(slot)]

        @lru_cache(maxsize=1024)
        def stencil(text: str) -> tuple[str, list[list[str]]]:
            pieces = split_slots(text)
            pattern = "%s".join(p.replace("%", "%%") for p in pieces if isinstance(p, str))
            return pattern, [column(piece) for piece in pieces if isinstance(piece, Slot)]

        def fill(text: str, row: int) -> str:
            pattern, columns = stencil(text)
            return pattern % tuple([numbers[row] for numbers in columns])

        return fill

    def for_class(self, blocks: Sequence[Block], values: Values) -> Callable[[int], str]:
        """A function from a row to its finished text. What all rows share is laid out once."""
        fill, laid_out = self.filler(values), lru_cache(maxsize=256)(lambda b: self.blocks([b]))
        stretches: list[str | list[Block]] = [
            list(group) if varies else self.blocks(group)
            for varies, group in itertools.groupby(blocks, lambda b: isinstance(b, Varying))
        ]

        def finished(row: int) -> str:
            texts: list[str] = []
            for stretch in stretches:
                if isinstance(stretch, str):
                    texts.append(stretch)
                else:
                    texts += map(laid_out, for_variant(stretch, values.variant(row)))
            return "".join(fill(text, row) for text in texts)

        return finished

    @cached_property
    def _macros(self) -> Any:
        return self.template("blocks").module

    def _math_with_slots(self, tex: str) -> str:
        fillings: list[str] = []

        def hole(filling: str) -> str:
            fillings.append(filling)
            return HOLE % (len(fillings) - 1)

        def constant(digits: re.Match[str]) -> str:
            return hole(self.number(digits[0].replace(".", self.language.decimal_mark), False))

        holed = "".join(
            hole(str(piece)) if isinstance(piece, Slot) else _DECIMAL.sub(constant, piece)
            for piece in split_slots(tex.replace(SEPARATOR, self.language.separator + " "))
        )
        return self.hole.sub(lambda match: fillings[int(match[1])], self.math(holed))
