"""Splits a formula into passes over the n elements.

A reduction, such as `sum(x)`, is known only after a whole pass, and so is a value that goes `via`
an output. Each pass runs the whole formula again, and keeps what it needs: the rest is never used,
so it is not written out. A value's stage is the first pass that can compute it.
"""

import itertools
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from kiln_kernels.ir.body import FunctionBody, names_in
from kiln_kernels.ir.builder import Builder
from kiln_kernels.ir.values import FormulaError, Value
from kiln_kernels.ir.writer import Writer
from kiln_kernels.isa.primitives import primitives_of
from kiln_kernels.kernels.family import Family
from kiln_kernels.library import Library
from kiln_kernels.shapes.reduction import Reduction

REDUCTION_PREFIX = "row_"
MAX_REDUCTIONS = 12

Load = Callable[[Value], Value]  # Given a pointer, the vectors of one step.


@dataclass
class Evaluation:
    """One run of the formula."""

    reductions: list[Reduction] = field(default_factory=list)
    stores: list[tuple[int, str, Value]] = field(default_factory=list)  # Pass, output and value.
    results: dict[str, Value] = field(default_factory=dict)

    def stored_in(self, number: int) -> dict[str, Value]:
        return {output: value for stage, output, value in self.stores if stage == number}

    def reduced_in(self, number: int, word: str) -> list[Reduction]:
        return [each for each in self.reductions if (each.stage, each.word) == (number, word)]


@dataclass(frozen=True)
class Pass:
    """One walk over the elements. It has one kind of reduction, or else only stores."""

    number: int
    word: str  # That of its reductions, or "".
    surveyed: tuple[Reduction, ...]
    stores: bool
    needs: frozenset[str]  # Operands, and the variables of earlier reductions.

    @property
    def reductions(self) -> list[str]:
        """Their variables."""
        return [reduction.name for reduction in self.surveyed]


class Passes:
    """Templates see this as `passes`."""

    def __init__(self, family: Family, builder: Builder, writer: Writer) -> None:
        self._family, self._builder, self._writer = family, builder, writer

    @property
    def all(self) -> tuple[Pass, ...]:
        return _survey(self._builder.library, self._family)

    def cases(self, each: Pass) -> list[tuple[str, tuple[str, ...]]]:
        """For each choice of the optional inputs that a pass reads: C to test it, and the nulls."""
        groups = [g for g in self._family.operands.optional if not each.needs.isdisjoint(g)]
        cases = []
        for nulls in itertools.product((True, False), repeat=len(groups)):
            absent = list(itertools.compress(groups, nulls))
            test = " && ".join(f"{group[0]} == NULL" for group in absent)
            cases.append((test, tuple(name for group in absent for name in group)))
        return cases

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

    def evaluate_element(self, at: str) -> Evaluation:
        """Runs the formula on one element, in every lane."""
        splat = self._builder.words["splat"]
        run = _Run(self._family, self._builder, lambda p: splat(f"{p}[{at}]"), hoists=True)
        return run.evaluate(())

    def results(self) -> dict[str, Value]:
        """The row's results, for the code after the passes."""
        if not self._family.operands.results:
            return {}
        run = _Run(self._family, self._builder, lambda p: self._writer.load(p, 0), hoists=False)
        return run.evaluate(()).results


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
        arguments = family.options | self._scalars() | dict.fromkeys(absent)
        for name in operands.inputs:
            if name not in arguments or arguments[name] is not None:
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
        lanes: Value = self._builder.let(f"{name}_lanes", self._builder.call("splat", scalar))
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


@cache
def _survey(library: Library, family: Family) -> tuple[Pass, ...]:
    """Every ISA has the same passes, so a scratch run on the scalar one finds them."""
    builder = Builder(library, primitives_of(library.isas["scalar"], family.element))
    builder.body = FunctionBody(family.parameters)
    writer = Writer(builder)
    found = Passes(family, builder, writer).evaluate("i")
    declarations = writer.flush()
    known = {*family.parameters, *(reduction.name for reduction in found.reductions)}

    kinds = {(reduction.stage, reduction.word) for reduction in found.reductions}
    kinds |= {(stage, "") for stage, _, _ in found.stores if (stage, "sum") not in kinds}
    passes = []
    # Stores may overwrite the inputs, so the walk that makes them is the last of its pass.
    for number, word in sorted(kinds, key=lambda kind: (kind[0], kind[1] in ("", "sum"), kind[1])):
        reductions = found.reduced_in(number, word)
        stores = found.stored_in(number) if word in ("", "sum") else {}
        live = [*stores, *map(str, stores.values()), *(str(each.terms) for each in reductions)]
        needs = names_in(builder.body.finish(f"{declarations}\n{' '.join(live)}")) & known
        passes.append(Pass(number, word, tuple(reductions), bool(stores), frozenset(needs)))
    return tuple(passes)
