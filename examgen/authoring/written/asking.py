"""A `calculation`'s boxes: a number, a count, a choice or a formula for each step."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from examgen.authoring.symbols import slashed
from examgen.authoring.written.choices import check_distinct
from examgen.authoring.written.formula_answers import formula_answer
from examgen.authoring.written.free_answers import ask_free, state_free
from examgen.authoring.written.names import at_key
from examgen.authoring.written.rounds import whole_name
from examgen.authoring.written.syntax import Node
from examgen.authoring.written.texts import FORMULA
from examgen.authoring.written.workings import Worked, Workings, is_gradient, is_lone, plain
from examgen.document.blocks import Block, Paragraph, Varying
from examgen.document.inline import Mark, Math, equals, sentences, symbol, with_numbers
from examgen.document.markdown import markdown_inline
from examgen.document.values import Variant
from examgen.errors import InputError, placed, suggest
from examgen.language import _
from examgen.worksheet.expr import Expr, Ref
from examgen.worksheet.functions import any_of, equal, floor
from examgen.worksheet.printing import INDEX
from examgen.worksheet.typed import typed_name


def ask_steps(work: Workings, shown: Collection[str]) -> set[str]:
    """Gives the names of the values that a student needs, if those in `shown` are known."""
    p, needed = work.p, set[str]()
    setting = work.behind(step.ref for step in p.steps if step.name in shown)
    wanted, p.asked = p.asked, ()
    chosen = ask_free(work, shown, needed)
    free_parts, p.parts = p.parts, []
    for name, step in work.steps.items():
        if name in work.options.free and free_parts:
            p.parts, free_parts = p.parts + free_parts, []
        if not chosen.isdisjoint(step.value.flat):
            continue
        names, count = [ref.name for ref in step.value.flat], len(p.parts)
        words = [
            w
            for w in wanted
            if _stands_for(w, name, name) or name in work.rounds.history.get(w, ())
        ]
        if step.derived:
            p.offered.append(name)
            with at_key(step.place):
                needed |= _ask_general(
                    work, name, step, bool(words) if wanted else _is_question(work, name)
                )
            continue
        if step.table.answer != "formula" and work.unvalued.intersection(step.value.flat):
            continue
        # Unlike in other types, "y" does not stand for y_hat.
        asked = [
            entry
            for entry in names
            if (
                words or any(_stands_for(w, name, entry) for w in wanted)
                if wanted
                else entry not in setting
            )
        ]
        p.offered += names
        if not asked:
            continue
        with at_key(step.place):
            if set(asked) & set(shown):
                raise InputError("it is asked for, but the text shows its value.")
            if step.table.answer == "formula":
                needed |= _ask_formula(work, name, [r for r in step.value.flat if r.name in asked])
            else:
                _ask_value(work, name, step)
                needed |= work.behind((r for r in step.value.flat if r.name in asked), shown)
        p.parts[count:] = [part for part in p.parts[count:] if part.name in asked]
    p.asked = wanted
    if chosen:
        state_free(work)
    _state_conventions(work)
    for word in wanted:
        if not any(f"{part.name}_".startswith(f"{word}_") for part in p.parts):
            hint = suggest(word, dict.fromkeys(map(whole_name, p.offered)))
            raise InputError(f'there is no step "{word}" that has a value. {hint}', place="ask")
    return needed - {step.name for step in p.steps}


def _stands_for(word: str, step: str, entry: str) -> bool:
    return bool(re.fullmatch(rf"{re.escape(step)}(_\d+)*", word)) and f"{entry}_".startswith(
        f"{word}_"
    )


def _ask_value(work: Workings, name: str, step: Worked) -> None:
    p, table = work.p, step.table
    if table.variables:
        raise InputError('`variables` goes with answer = "formula".')
    if table.options or (step.tests and not table.answer):
        _ask_choice(work, name, step)
        return
    if table.question:
        raise InputError("`question` goes with a condition, or with `options`.")
    if table.answer == "count":
        wholes = [equal(ref, floor(ref)) for ref in step.value.flat]
        p.insist(wholes, f"{step.place}: a count must come out as a whole number.")
    p.ask(
        plain(step.value), count=table.answer == "count" if table.answer else _counts(step.formula)
    )


def _counts(formula: Node) -> bool:
    """Whether it is a place, a count, or whole numbers that the teacher worked out."""
    match formula.kind, formula.text:
        case "number", digits:
            return digits.isdigit()
        case "call", "floor" | "ceil":
            return all(node.kind != "name" for node in formula.walk())
        case "^", _:
            return all(node.kind not in ("neg", "-") for node in formula.walk()) and all(
                map(_counts, formula.operands)
            )
        case ("list" | "neg" | "+" | "-" | "*", _) | ("call", "binom" | "factorial" | "mod"):
            return all(map(_counts, formula.operands))
    return formula.kind == "call" and formula.text in (
        "argmax",
        "argmin",
        "ranks",
        "count",
        "onehot",
    )


def _ask_choice(work: Workings, name: str, step: Worked) -> None:
    p, texts = work.p, step.table.options
    if len(texts) == 1 or (step.tests and len(texts) > 2):
        raise InputError("give two options, or more for a step that is an option's number.")
    with placed("options"):
        check_distinct(texts)
        options: list[Any] = [markdown_inline(text) for text in texts] or [_("yes"), _("no")]
    if step.table.question and not is_lone(step.value):
        raise InputError("it words one box, so give each entry a step.", place="question")
    with placed("question"):
        worded = markdown_inline(step.table.question) if step.table.question else None
    for at, ref in enumerate(step.value.flat):
        index = p.step(f"{ref.name}_option", "", 1 - ref if step.tests else ref - 1, shown=False)
        fits = any_of(equal(index, number) for number in range(len(options)))
        p.insist(fits, f"{step.place}: it must be the number of one of its options, from 1.")
        named = texts or step.table.symbol
        label = Math(ref.tex) if named else Math(symbol(step.tests[at]), r"\;?")
        p.ask_choice(index, worded or label, options, balanced=not step.value.ndim)
        p.parts[-1] = replace(p.parts[-1], name=ref.name)


def decisions(step: Worked) -> Iterator[Block]:
    """Each condition's working, which ends in the option that it picks and not in a 1 or a 0."""
    options = [markdown_inline(text) for text in step.table.options]

    def decision(ref: Ref, test: Expr, variant: Variant) -> list[Block]:
        asked = Math(symbol(test), r"\;?\quad ", Mark.BREAK, with_numbers(test), r"\;?")
        holds, so = bool(variant[ref]), Math(r"\Rightarrow\; ", ref.tex, r"\colon")
        return [Paragraph(sentences(asked, _("yes") if holds else _("no"), so, options[not holds]))]

    for ref, test in zip(step.value.flat, step.tests, strict=True):
        yield Varying(partial(decision, ref, test))


def picked_options(step: Worked) -> Iterator[Block]:
    """For a step that is an option's number, that option."""
    options = [markdown_inline(text) for text in step.table.options]

    def picked(ref: Ref, variant: Variant) -> list[Block]:
        return [Paragraph(sentences(Math(ref.tex, r"\colon"), options[round(variant[ref]) - 1]))]

    return (Varying(partial(picked, ref)) for ref in step.value.flat)


def _variables(work: Workings, name: str) -> list[str]:
    before = list(work.wholes)[: list(work.wholes).index(name)]
    history = work.rounds.history
    listed = [
        next((own for own in reversed(history.get(each, ())) if own in before), each)
        for each in work.steps[name].table.variables
    ]
    for each in listed:
        if each not in work.names or not {each, whole_name(each)} & set(before):
            cause = f'"{each}" does not come before this step. {suggest(each, before)}'
            raise InputError(cause, place="variables")
    # An earlier gradient would turn the chain rule into copying.
    return listed or [e for e in before if not (e in work.steps and work.steps[e].has_gradient)]


def _is_question(work: Workings, name: str) -> bool:
    """Steps in letters mostly set the scene."""
    step = work.steps[name]
    table = step.table
    says_so = table.answer or table.variables or table.key or table.also
    return bool(says_so or step.has_gradient) or name == [*work.steps][-1]


def _ask_general(work: Workings, name: str, step: Worked, asked: bool) -> set[str]:
    from examgen.authoring.written.general.forms import rules_of
    from examgen.authoring.written.general.keys import Keyer

    assert step.derived
    formula, needed, also = step.derived.formula, set[str](), list[Expr]()
    if asked:
        allowed = _variables(work, name)
        if not step.table.variables:
            allowed = [each for each in allowed if each in work.general.letters]
        refs = [work.general.named(each) for each in allowed]
        names = {entry.flat[0]: each for each, entry in work.names.items() if is_lone(entry)}
        keyer, rules = Keyer(work.general, refs, names), rules_of(step.table)
        rules += [f"decimals {work.p.decimals}"] * (step.table.form == "set")
        answer = keyer.answer(step.derived, step.table.key, step.wrong, rules, step.others)
        if not step.table.without and _can_be_copied(work, name, keyer.allowed):
            raise InputError(
                "the text shows its formula, so a copy of that would be right. "
                'Say what the answer must do without, as in without = ["indices"].'
            )
        work.p.ask_formula(name, _label(work, name), answer.key)
        is_numbers = step.table.form == "set" and not work.options.letters
        if step.table.form != "shape" and not is_numbers:
            named = _worth_naming(work, step, allowed, answer.formula)
            _state_variables(work, name, named, answer.spellings)
        formula, also, needed = answer.formula, answer.also, {ref.name for ref in answer.numbers}
    is_new = formula != step.derived.stated
    work.results[name] = [equals(step.rule, symbol(formula)) if is_new else step.rule]
    work.results[name] += [Math(r"\lor\; ", equals(work.symbols[name], symbol(f))) for f in also]
    return needed


def _can_be_copied(work: Workings, name: str, allowed: Collection[Ref]) -> bool:
    step, shown = work.steps[name], FORMULA.findall(work.options.text)
    if step.formula.kind == "name" and step.formula.text in shown:
        name, step = step.formula.text, work.steps[step.formula.text]
    if name not in shown or not step.derived or step.has_gradient:
        return False
    return all(ref in allowed or ref.name.startswith("#") for ref in step.derived.formula.refs())


def _label(work: Workings, name: str) -> Math:
    """A gradient that is called J says of what it is one."""
    step, own = work.steps[name], slashed(work.symbols[name])
    if (
        step.derived
        and isinstance(step.derived.stated, Ref)
        and is_gradient(step.formula)
        and "partial" not in own
        and "nabla" not in own
    ):
        return equals(own, slashed(symbol(step.derived.stated).tex))
    return Math(own)


def _worth_naming(work: Workings, step: Worked, allowed: list[str], key: Expr) -> list[str]:
    """Unless the teacher lists them: the letters, and the steps that lead to this one."""
    assert step.derived
    general, used = work.general, [ref.name for ref in key.refs()]
    sizes = {size for letter in general.letters.values() for size in letter.size_names}
    if not step.table.variables:
        ends = [of for of, _by in step.derived.gradients]
        behind = {ref.name for ref in general.behind([step.derived.formula, *ends])}
        idle = sizes | {ref.name for of in ends for ref in of.refs() if ref.name in work.steps}
        idle |= {name for name in allowed if name not in behind and (ends or name in work.steps)}
        allowed = [name for name in allowed if name in used or name not in idle]
    return [*allowed, *(name for name in used if name in sizes and name not in allowed)]


def _state_conventions(work: Workings) -> None:
    calls = (node.text for step in work.steps.values() for node in step.formula.walk())
    if "eigenvectors" in calls:
        work.p.say(_("Take each eigenvector with length 1 and a positive first entry."))
    names = {part.name for part in work.p.parts}
    asked = [step for name, step in work.steps.items() if step.derived and name in names]
    if not asked or not any(letter.shape for letter in work.general.letters.values()):
        return
    shape = work.general.algebra.shape
    wholes = [step.derived for step in asked if step.derived and not step.derived.is_entry]
    taken = [pair for derived in wholes for pair in derived.gradients]
    jacobians = {_is_vector(work, of) for of, by in taken if shape(by)}
    has_vectors = any(
        len(letter.sizes) == 1 for letter in work.general.letters.values() if letter.shape
    )
    if has_vectors or jacobians:
        work.p.paragraph(
            _("Vectors are columns.") if has_vectors else None,
            _("A gradient has the shape of its variable.") if False in jacobians else None,
            _("A Jacobian has a row for each output.") if True in jacobians else None,
        )


def _is_vector(work: Workings, of: Expr) -> bool:
    return getattr(of, "op", "") != "dot" and bool(work.general.algebra.shape(of))


def _ask_formula(work: Workings, name: str, refs: list[Ref]) -> set[str]:
    p, allowed = work.p, _variables(work, name)
    letters = dict.fromkeys(ref for each in allowed for ref in work.names[each].flat)
    names = {entry.flat[0]: each for each, entry in work.names.items() if not entry.ndim}
    formulas, needed, spellings = (
        {step.ref: step.formula for step in p.steps},
        set(),
        dict[Ref, str](),
    )
    answers = {ref: formula_answer(p, ref, letters, names, work.distributions) for ref in refs}
    # A derivative may be constant, and a box for a number would give that away.
    is_constant = all(letters.keys().isdisjoint(each.formula.refs()) for each in answers.values())
    if is_constant and not work.steps[name].has_gradient:
        raise InputError("it has none of its `variables` in it, so it is a number.")
    for ref, answer in answers.items():
        if unlisted := work.unvalued.intersection(answer.numbers):
            raise InputError(f"add {min(r.name for r in unlisted)} to them.", place="variables")
        p.ask_formula(ref.name, Math(slashed(ref.tex)), answer.key)
        needed |= {number.name for number in answer.numbers}
        spellings |= answer.spellings
        if answer.formula != formulas[ref]:
            work.results.setdefault(name, []).append(equals(symbol(ref), symbol(answer.formula)))
    _state_variables(work, name, allowed, spellings)
    return needed


def _state_variables(
    work: Workings, name: str, allowed: list[str], spellings: dict[Ref, str]
) -> None:
    if not allowed:
        return
    names = symbol(*(Ref(each, slashed(work.symbols[each])) for each in allowed))
    if name == "condition":
        work.p.say(_("Give the condition in terms of %(names)s.", names=names))
    else:
        label = _label(work, name)
        work.p.say(_("Give %(quantity)s as a formula in %(names)s.", quantity=label, names=names))
    for each in allowed:
        first = work.names[each].flat[0]
        if (word := spellings[first]) != typed_name(first) and first not in work.spelt:
            work.spelt.add(first)
            word += "_k" * (INDEX in first.tex)
            work.p.say(_("Type %(symbol)s as %(name)s.", symbol=Math(first.tex), name=word))
