"""What can be told of a working's lines without comparing their values: which is the result, which pad."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from nbexact._answers.tree import EXACT, LEAVES, Tree, form_of, names_in, nodes
from nbexact._answers.value import Value
from nbexact._kinds.formula.solved import is_solved, relations_in, solved_for


class Line(NamedTuple):
    number: int
    meaning: Tree
    written: Tree


def lines_of(value: Value) -> list[Line]:
    return [Line(int(number[1]), meaning, written) for _, number, meaning, written in value.entries[0][2:]]


def result_of(lines: Sequence[Line], unknowns: frozenset[str], model: Tree) -> Line:
    """The last line, or the values that the last lines give one by one."""
    last = lines[-1]
    if not unknowns:
        return last
    solved = [line for line in lines if all(solved_for(x, unknowns) for x in relations_in(line.meaning))]
    if len(unknowns) > 1 and not is_solved(last.meaning, unknowns):
        values = (x for line in solved if line.meaning[0] != "or" for x in relations_in(line.meaning))
        op, pieces = "and", list({solved_for(x, unknowns): x for x in values if x[0] == "="}.values())
    elif len(unknowns) == 1 and model[0] in ("and", "or") and last in solved:
        whole = [place for place, line in enumerate(solved) if line.meaning[0] in ("and", "or")]
        op, pieces = model[0], [line.meaning for line in solved[max(whole, default=-1) + 1 :]]
        pieces = list(dict.fromkeys(each for each in pieces if form_of(each) == form_of(model)))
    else:
        return last
    return Line(last.number, (op, *pieces), (op, *pieces)) if len(pieces) > 1 else last


def length(tree: Tree) -> int:
    """How many numbers and letters are written. A minus sign is neither."""
    return sum(node[0] in LEAVES and node[:2] != ("number", -1) for node in nodes(tree))


def is_as_simple(tree: Tree, model: Tree) -> bool:
    """Whether it is no longer than the model, and holds no larger number."""
    ours, theirs = (max([1, *(abs(x[1]) for x in nodes(each) if x[0] == "number")]) for each in (tree, model))
    return length(tree) <= length(model) and ours <= theirs


def is_a_formula_applied(tree: Tree) -> bool:
    """Whether it is a quotient of several numbers, as x = (5 ± 1)/2 is, and x = 6 + 1 is not."""
    return all(length(each) > 3 and any(x[0] == "pow" for x in nodes(each)) for each in relations_in(tree))


def may_be_the_result_reworked(tree: Tree, unknown: str) -> bool:
    """Whether it is linear in the unknown or holds it once, as 2x = 8 and x³ = 64 do, made from x = 4."""
    return all(
        _is_linear(each, unknown) or list(nodes(each)).count(("name", unknown)) == 1
        for each in relations_in(tree)
    )


def _is_linear(tree: Tree, unknown: str) -> bool:
    if tree[0] in LEAVES:
        return True
    holding = [arg for arg in tree[1:] if unknown in names_in(arg)]
    if tree[0] in ("add", "=", "<", "<=") or (tree[0] == "mul" and len(holding) == 1):
        return all(_is_linear(arg, unknown) for arg in holding)
    return not holding


def usual_factors(tree: Tree, unknown: str) -> list[Tree]:
    """What one would multiply or divide both sides by: one of its numbers or letters, or a denominator."""
    numbers = [node for node in nodes(tree) if node[0] == "number" and node[1]]
    divisors = [x[1][1] for x in nodes(tree) if x[0] == "pow" and x[1][0] == "number" and x[1][1]]
    common = math.lcm(*(x[1].denominator for x in numbers), *(x.numerator for x in divisors))
    tens = [10, 100] if any(x[2] != EXACT for x in numbers) else []
    values = dict.fromkeys([common, *tens, *(abs(x[1]) for x in numbers)])
    letters = [("name", name) for name in sorted(names_in(tree) - {unknown})]
    return [*(("number", Fraction(x), EXACT) for x in values if x != 1), *letters]


def without_remarks(tree: Tree) -> Tree:
    """The equations alone, of a line such as `x = 5, x > 3`."""
    parts = tree[1:] if tree[0] == "and" else ()
    kept = [part for part in parts if any(each[0] == "=" for each in relations_in(part))]
    return tree if not kept else kept[0] if len(kept) == 1 else ("and", *kept)


def _signed(tree: Tree) -> tuple[int, str]:
    """A sign and a text that do not depend on order, on brackets, or on an idle 0, 1 or I."""
    op = tree[0]
    if op == "number":
        return -1 if tree[1] < 0 else 1, str(abs(tree[1]))
    if op == "name":
        return 1, tree[1]
    if op == "pow" and tree[2][:2] == ("number", 1):
        return _signed(tree[1])
    if op == "transpose" and tree[1][0] == "transpose":
        return _signed(tree[1][1])
    parts = [_signed(arg) for arg in _operands(tree)]
    if op == "mul":
        texts = sorted(
            text for _, text in parts if text not in ("1", "pow(1,-1)") and not text.startswith("eye(")
        )
        sign = (-1) ** sum(sign < 0 for sign, _ in parts)
        return sign, "0" if "0" in texts else texts[0] if len(
            texts
        ) == 1 else f"mul({texts})" if texts else "1"
    if op == "add":
        parts = [part for part in parts if part[1] != "0"] or [(1, "0")]
        if len(parts) == 1:
            return parts[0]
    texts = ["-" * (sign < 0 and text != "0") + text for sign, text in parts]
    return 1, f"{op}({','.join(sorted(texts) if op in ('add', '=', '!=', 'and', 'or') else texts)})"


def _operands(tree: Tree) -> Iterator[Tree]:
    for arg in tree[1:]:
        yield from _operands(arg) if arg[0] == tree[0] and arg[0] in ("add", "mul") else [arg]


def look(tree: Tree) -> frozenset[object]:
    """Equal for lines that repeat each other, but for order, brackets, or an idle 0 or 1."""
    return frozenset(map(_signed, relations_in(tree)))


def gist(tree: Tree) -> frozenset[object]:
    """Equal too where terms were only moved across, or both sides were given the same term or factor."""
    return frozenset(map(_gist, relations_in(tree)))


def _gist(tree: Tree) -> object:
    sides = list(tree[1:]) if form_of(tree) != "expression" else [tree]
    if len(sides) == 2 and sides[0][0] == sides[1][0] == "mul":
        common = set(sides[0][1:]) & set(sides[1][1:])
        sides = [("mul", *(x for x in side[1:] if x not in common)) for side in sides]
        sides = [side[1] if len(side) == 2 else side for side in sides]
    terms: Counter[str] = Counter()
    constant = Fraction(0)
    for side, direction in zip(sides, (1, -1), strict=False):
        for term in _operands(("add", side)):
            if term[0] == "number":
                constant += direction * term[1]
            else:
                sign, text = _signed(term)
                terms[text] += direction * sign
    either = (frozenset([way * constant, *((x, way * n) for x, n in terms.items() if n)]) for way in (1, -1))
    return frozenset(either)


def numbers_changed(a: Tree, b: Tree) -> int | None:
    """In how many numbers two lines differ. None if they differ in more than numbers and signs."""
    if _skeleton(a) != _skeleton(b):
        return None
    ours, theirs = (Counter(abs(x[1]) for x in nodes(tree) if x[0] == "number") for tree in (a, b))
    del ours[Fraction(1)], theirs[Fraction(1)]
    return max((ours - theirs).total(), (theirs - ours).total())


def _skeleton(tree: Tree) -> Counter[object]:
    """Its letters, and its operations other than products."""
    return Counter(x if x[0] == "name" else x[0] for x in nodes(tree) if x[0] not in ("number", "mul"))
