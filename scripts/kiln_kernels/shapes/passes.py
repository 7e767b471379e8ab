"""Splits a formula into passes over the n elements.

A reduction, such as `sum(x)`, is known only after a whole pass, and so is a value that goes `via`
an output. Each pass runs the whole formula again, and keeps what it needs: the rest is never used,
so it is not written out. A value's stage is the first pass that can compute it.

A case is one choice of the optional inputs that are null. Every case has the same passes, and a
pass is written once for each case in which it computes something else.
"""

import itertools
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Self

from kiln_kernels.ctext import names_in
from kiln_kernels.errors import KilnError
from kiln_kernels.ir.body import FunctionBody, digest
from kiln_kernels.ir.builder import Builder
from kiln_kernels.ir.formula import Absent
from kiln_kernels.ir.user_names import extended
from kiln_kernels.ir.values import FormulaError, Value
from kiln_kernels.ir.writer import LOOP_NAMES, Writer
from kiln_kernels.isa.primitives import primitives_of
from kiln_kernels.kernels.family import Family
from kiln_kernels.library import Library
from kiln_kernels.shapes.reduction import Reduction

REDUCTION_PREFIX = "row_"
MAX_REDUCTIONS = 12

Load = Callable[[Value], Value]  # Given a pointer, the vectors of one step.
Group = tuple[str, ...]  # Optional inputs that are null together.


@dataclass
class Evaluation:
    """One run of the formula."""

    reductions: list[Reduction] = field(default_factory=list)
    stores: list[tuple[int, str, Value]] = field(default_factory=list)  # Pass, output and value.
    results: dict[str, Value] = field(default_factory=dict)
    named: dict[str, Any] = field(default_factory=dict)

    def stored_in(self, number: int) -> dict[str, Value]:
        return {output: value for stage, output, value in self.stores if stage == number}

    def reduced_in(self, number: int, word: str) -> list[Reduction]:
        return [each for each in self.reductions if (each.stage, each.word) == (number, word)]

    @property
    def outline(self) -> list[str]:
        """What decides the passes, in words."""
        reduced = (
            f"{'loose ' * each.loose}{each.word} in pass {each.stage + 1}"
            for each in self.reductions
        )
        return [*reduced, *(f"{name} stored in pass {stage + 1}" for stage, name, _ in self.stores)]


@dataclass(frozen=True)
class Pass:
    """One walk over the elements. It has one kind of reduction, or else only stores."""

    number: int
    word: str  # That of its reductions, or "".
    surveyed: tuple[Reduction, ...]
    stores: bool
    needs: frozenset[str]  # Operands, and the variables of earlier reductions.
    branches: tuple[Group, ...]  # Those on which its code depends.
    absent: tuple[str, ...] = ()  # The null inputs of the case that is being written.

    def without(self, absent: tuple[str, ...]) -> Self:
        return replace(self, absent=absent)

    @property
    def reductions(self) -> list[str]:
        """Their variables."""
        return [reduction.name for reduction in self.surveyed]


@dataclass(frozen=True)
class _Survey:
    passes: tuple[Pass, ...]
    result_branches: tuple[Group, ...]


class Passes:
    """Templates see this as `passes`."""

    def __init__(self, family: Family, builder: Builder, writer: Writer) -> None:
        self._family, self._builder, self._writer = family, builder, writer

    @property
    def all(self) -> tuple[Pass, ...]:
        return _survey(self._builder.library, self._family).passes

    def cases(self, each: Pass | None) -> list[tuple[str, tuple[str, ...]]]:
        """Those of a pass, or with None of the results: C to test for each, and its nulls."""
        survey = _survey(self._builder.library, self._family)
        return [
            (" && ".join(f"{group[0]} == NULL" for group in case), _names(case))
            for case in _cases(each.branches if each else survey.result_branches)
        ]

    def stored_in(self, each: Pass) -> list[str]:
        """The outputs that a pass stores, which are the same in every case."""
        return list(_Sketch(self._builder.library, self._family, ()).found.stored_in(each.number))

    def reductions(self, each: Pass) -> list[Reduction]:
        """For their arithmetic. Only `evaluate` gives them terms that are loaded."""
        return [replace(reduction, builder=self._builder) for reduction in each.surveyed]

    def evaluate(
        self,
        at: object,
        count: str | None = None,
        absent: Iterable[str] = (),
        *,
        form: str = "tail",
        may_be_whole: bool = False,
    ) -> Evaluation:
        """Runs the formula on the vectors at these offsets. If `may_be_whole`, a `count` that is 0
        at run time means a whole vector."""

        def load(pointer: Value) -> Value:
            if may_be_whole:
                # Where the two forms are one, so is the function, which products have too.
                own = {"form": form} if self._builder.primitives.has(f"load_{form}") else {}
                some: Value = self._builder.call(
                    "load_some", pointer, at, count, shared=True, **own
                )
                return some
            return self._writer.load(pointer, at, count, form=form)

        return _Run(self._family, self._builder, load, hoists=True).evaluate(absent)

    def evaluate_held(self, held: Mapping[str, Value]) -> Evaluation:
        """Runs the formula with these vectors in place of the outputs that it would load."""

        def load(pointer: Value) -> Value:
            return held[str(pointer)] if str(pointer) in held else self._writer.load(pointer, 0)

        return _Run(self._family, self._builder, load, hoists=True).evaluate(())

    def evaluate_element(self, at: str, absent: Iterable[str]) -> Evaluation:
        """Runs the formula on one element, in every lane."""
        splat = self._builder.words["splat"]
        run = _Run(self._family, self._builder, lambda p: splat(f"{p}[{at}]"), hoists=True)
        return run.evaluate(absent)

    def results(self, absent: Iterable[str]) -> dict[str, Value]:
        """The row's results, for the code after the passes."""
        if not self._family.operands.results:
            return {}
        return self._after_reductions(absent).results

    def is_usual(self) -> str:
        """C that tests the formula's list `usual`, once every reduction is known."""
        masks = self._after_reductions(()).named["usual"]
        return " && ".join(str(self._builder.call("all", mask)) for mask in masks)

    def _after_reductions(self, absent: Iterable[str]) -> Evaluation:
        run = _Run(self._family, self._builder, lambda p: self._writer.load(p, 0), hoists=False)
        return run.evaluate(absent)


class _Run:
    def __init__(self, family: Family, builder: Builder, load: Load, *, hoists: bool) -> None:
        """`hoists` says that the reductions are known from the start of the C function."""
        self._family, self._builder, self._load, self._hoists = family, builder, load, hoists
        self._found = Evaluation()
        self._reloaded: dict[str, Value] = {}

    def evaluate(self, absent: Iterable[str]) -> Evaluation:
        family, builder, operands = self._family, self._builder, self._family.operands
        assert family.formula
        reducers = () if family.shape.per_element else ("sum", "largest", "count_while")
        builder.shape_words = {word: self._reducer(word) for word in reducers}
        builder.shape_words["via"] = self._via
        arguments = family.options | self._scalars() | {name: Absent.input(name) for name in absent}
        for name in operands.inputs:
            if not isinstance(arguments.get(name), Absent):
                loaded = self._load(builder.pointer(family.element.input, name))
                arguments[name] = builder.let(name, loaded)
        if reducers:
            arguments["n"] = self._splat("n", builder.scalar("(float)n"))
        only_stored = [name for name in operands.outputs if family.formula.uses(name) == 1]
        # Scalar code keeps them apart from the stores, or GCC makes branches of its choices.
        named = builder.run(
            family.formula, arguments, only_stored * (builder.primitives.lanes != "1")
        )

        found = self._found
        found.named = named
        outputs = {o: self._final(named, o, family.element.output.vector) for o in operands.outputs}
        # An output may be an input, so none is stored while a reduction has yet to read.
        stages = [value.stage for value in outputs.values()]
        last = max([0, *stages, *(reduction.stage + 1 for reduction in found.reductions)])
        found.stores += [(last, o, v) for o, v in outputs.items() if v is not self._reloaded.get(o)]
        kind = "size" if operands.result_type == "index" else "real"
        for name in operands.results:
            found.results[name] = self._final(named, name, kind)
            if self._hoists and not found.results[name].uniform:
                problem = f"the result '{name}' must be one value for the row, such as a sum"
                raise family.formula.error_about(name, problem)
        return found

    def _final(self, named: dict[str, Any], name: str, kind: str) -> Value:
        assert self._family.formula
        role = "output" if name in self._family.operands.outputs else "result"
        try:
            if name not in named:
                raise FormulaError(f"the {role} '{name}' is never set")
            return self._builder.coerce(f"the {role} '{name}'", kind, named[name])
        except FormulaError as error:
            raise self._family.formula.error_about(name, str(error)) from None

    def _scalars(self) -> dict[str, object]:
        operands, builder = self._family.operands, self._builder
        if operands.params:
            plain = {name: builder.scalar(name) for name in operands.scalars}
            return plain | {"params": _Params(builder), "rounding": operands.rounding}
        return {name: self._splat(name, builder.scalar(name)) for name in operands.scalars}

    def _splat(self, name: str, scalar: Value) -> Value:
        lanes: Value = self._builder.let(
            extended(name, "_lanes"), self._builder.call("splat", scalar)
        )
        return lanes

    def _via(self, output: str, x: object) -> Value:
        storage = self._family.element.output
        value = self._builder.coerce("via", storage.vector, x)
        self._found.stores.append((value.stage, output, value))
        loaded = replace(self._load(self._builder.pointer(storage, output)), stage=value.stage + 1)
        self._reloaded[output] = self._builder.let(f"stored_{output}", loaded)
        return self._reloaded[output]

    def _reducer(self, word: str) -> Callable[..., Value]:
        def reduce(x: object, *, loose: bool = False) -> Value:
            reductions = self._found.reductions
            if len(reductions) == MAX_REDUCTIONS:
                raise FormulaError(f"a formula has at most {MAX_REDUCTIONS} sums and maxima")
            counts = word == "count_while"
            terms = self._builder.coerce(word, "mask" if counts else "real", x)
            name = f"{REDUCTION_PREFIX}{word}{len(reductions) + 1}"
            reductions.append(Reduction(self._builder, word, name, terms, loose))
            total = replace(self._builder.scalar(name), uniform=self._hoists, stage=terms.stage + 1)
            return total if counts else self._splat(name, total)

        return reduce


class _Params:
    """`params.field` in a formula."""

    def __init__(self, builder: Builder) -> None:
        self._builder = builder

    def __getitem__(self, field: str) -> Value:
        return self._builder.scalar(f"params->private_{field}")


def _cases(groups: tuple[Group, ...]) -> list[tuple[Group, ...]]:
    """Each choice of the null groups, from all of them to none."""
    choices = itertools.product((True, False), repeat=len(groups))
    return [tuple(itertools.compress(groups, nulls)) for nulls in choices]


def _names(case: tuple[Group, ...]) -> tuple[str, ...]:
    return tuple(name for group in case for name in group)


class _Sketch:
    """A scratch run of one case. Every ISA has the same passes, so it is on the scalar one."""

    def __init__(self, library: Library, family: Family, absent: Iterable[str]) -> None:
        builder = Builder(library, primitives_of(library.isas["scalar"], family.element))
        self._body = builder.body = FunctionBody(LOOP_NAMES.union(family.parameters))
        writer = Writer(builder)
        self.found = Passes(family, builder, writer).evaluate("i", absent=absent)
        self._declarations = writer.flush()

    def code_of_pass(self, number: int, word: str) -> str:
        stores = self.found.stored_in(number) if word in ("", "sum") else {}
        terms = (each.terms for each in self.found.reduced_in(number, word))
        return self.code_of([*stores, *stores.values(), *terms])

    def code_of(self, values: Iterable[object]) -> str:
        """The declarations that they need, then the values themselves."""
        return self._body.finish(f"{self._declarations}\n{' ; '.join(map(str, values))}")


def _branches(family: Family, code: Mapping[tuple[Group, ...], str]) -> tuple[Group, ...]:
    """The groups whose absence changes what the code of some case computes."""
    digests = {case: digest(text) for case, text in code.items()}
    return tuple(
        group
        for group in family.operands.optional
        if any(digests[case] != digests[tuple(g for g in case if g != group)] for case in code)
    )


def _check(family: Family, sketches: Mapping[tuple[Group, ...], _Sketch]) -> None:
    assert family.formula
    usual = sketches[()].found.outline
    for case, sketch in sketches.items():
        if (outline := sketch.found.outline) != usual:
            raise KilnError(
                f"{family.formula.path}: the formula must have the same reductions and passes "
                f"whether or not an optional input is null. With every input it has: "
                f"{', '.join(usual) or 'none'}. Without {' and '.join(_names(case))} it has: "
                f"{', '.join(outline) or 'none'}. Choose inside the reduction, as in "
                f"sum(a if {case[0][0]} is none else b)"
            )
    for name in family.operands.outputs:
        stored = (v for s in sketches.values() for _, output, v in s.found.stores if output == name)
        if all(value.uniform and value.stage > 0 for value in stored):
            problem = f"'{name}' is one value for the row: list it in `results`, not `outputs`"
            raise family.formula.error_about(name, problem)


@cache
def _survey(library: Library, family: Family) -> _Survey:
    # The case with every input comes first, so that its mistakes are the ones reported.
    cases = reversed(_cases(family.operands.optional))
    sketches = {case: _Sketch(library, family, _names(case)) for case in cases}
    _check(family, sketches)
    found = sketches[()].found
    known = {*family.parameters, *(reduction.name for reduction in found.reductions)}

    kinds = {(reduction.stage, reduction.word) for reduction in found.reductions}
    kinds |= {(stage, "") for stage, _, _ in found.stores if (stage, "sum") not in kinds}
    passes = []
    # Stores may overwrite the inputs, so the walk that makes them is the last of its pass.
    for number, word in sorted(kinds, key=lambda kind: (kind[0], kind[1] in ("", "sum"), kind[1])):
        code = {case: sketch.code_of_pass(number, word) for case, sketch in sketches.items()}
        branches = _branches(family, code)
        needs = names_in("\n".join(code.values())) & known
        if not family.shape.per_element:
            needs |= {group[0] for group in branches}  # A row's pass tests them itself.
        stores = word in ("", "sum") and bool(found.stored_in(number))
        reductions = tuple(found.reduced_in(number, word))
        passes.append(Pass(number, word, reductions, stores, frozenset(needs), branches))
    results = {case: s.code_of(s.found.results.values()) for case, s in sketches.items()}
    return _Survey(tuple(passes), _branches(family, results))
