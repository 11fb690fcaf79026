"""Plant one error in the source of a bundled exercise, as its author might have made it."""

import ast
import copy
import itertools
import random
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from nbexact._errors import AuthorError
from nbexact._exercise.files import FOLDERS
from nbexact._exercise.loader import FunctionPart, Solved, load
from nbexact._exercise.parameters import Parameters
from nbexact._exercise.variant import Worksheet
from nbexact._marking.terms import likely_terms, on_terms
from nbexact._marking.time_limit import OutOfTime, time_bound

IN_A_REFERENCE = ("sign", "factor", "swapped arguments")
SORTS = (*IN_A_REFERENCE, "tight tolerance")
_WITH_A_TOLERANCE = ("Number", "Vector", "Matrix", "Set", "Table")

#: A piece of a file, and the text that takes its place.
_Edit = tuple[ast.expr | ast.arg, str]


@dataclass(frozen=True)
class Planted:
    sort: str
    part: str
    #: The change to the source, for a reader.
    change: str
    solved: Solved


def planted_errors(
    sound: Solved, sort: str, parts: Sequence[str], variants: Sequence[Parameters], rng: random.Random
) -> Iterator[Planted]:
    """Errors of one sort in these parts, in random order.

    An error is left out if the solution then fails on one of the variants, which sends its part to review,
    or if a changed reference gives the same answers as before.
    """
    file = Path("solutions" if sort in IN_A_REFERENCE else "exercises", f"{sound.name}.py")
    source = (sound.root / file).read_text()
    tree = ast.parse(source)
    candidates = [(part, edits) for part in parts for edits in _edits(tree, part, sort)]
    rng.shuffle(candidates)
    right = _answers(sound, variants) if candidates else []
    for part, edits in candidates:
        try:
            with time_bound():
                solved = _loaded_with(sound, file, _edited(source, edits))
                differs = _answers(solved, variants) != right
        except (AuthorError, OutOfTime):
            continue
        if differs or sort not in IN_A_REFERENCE:
            change = ", ".join(f"{ast.unparse(node)} -> {text}" for node, text in edits)
            yield Planted(sort, part, change, on_terms(solved, likely_terms(solved)))


def _answers(solved: Solved, variants: Sequence[Parameters]) -> list[object]:
    answers = []
    for sheet in (Worksheet(solved, parameters) for parameters in variants):
        for name, part in solved.parts.items():
            target = sheet.target(name)
            if isinstance(part, FunctionPart) and any(result.failure for result in target.each):
                raise AuthorError(f"{name} fails on one of its cases.")
            answers.append(target.each if isinstance(part, FunctionPart) else target)
    return answers


def _loaded_with(sound: Solved, file: Path, text: str) -> Solved:
    with tempfile.TemporaryDirectory() as root:
        for folder in FOLDERS:
            shutil.copytree(sound.root / folder, Path(root, folder))
        Path(root, file).write_text(text)
        return load(Path(root), sound.name)


def _edited(source: str, edits: list[_Edit]) -> str:
    # A node's columns count bytes.
    data = source.encode()
    starts = [0, *itertools.accumulate(map(len, data.splitlines(keepends=True)))]
    for node, text in sorted(edits, key=lambda edit: (edit[0].lineno, edit[0].col_offset), reverse=True):
        assert node.end_lineno and node.end_col_offset
        start = starts[node.lineno - 1] + node.col_offset
        end = starts[node.end_lineno - 1] + node.end_col_offset
        data = data[:start] + text.encode() + data[end:]
    return data.decode()


def _edits(tree: ast.Module, part: str, sort: str) -> Iterator[list[_Edit]]:
    if sort not in IN_A_REFERENCE:
        yield from _tightened(tree, part)
        return
    change = {"sign": _other_sign, "factor": _other_factor, "swapped arguments": _swapped}[sort]
    for function in tree.body:
        if not (isinstance(function, ast.FunctionDef) and function.name == part):
            continue
        for node in itertools.chain.from_iterable(map(_expressions, function.body)):
            yield from ([(node, f"({text})")] for text in change(node))
        if sort == "swapped arguments":
            for first, second in itertools.pairwise(function.args.args):
                yield [(first, second.arg), (second, first.arg)]


def _expressions(node: ast.AST) -> Iterator[ast.expr]:
    """All that a statement works out, but for the positions in a subscript."""
    if isinstance(node, ast.expr):
        yield node
    for child in [node.value] if isinstance(node, ast.Subscript) else ast.iter_child_nodes(node):
        yield from _expressions(child)


def _other_sign(node: ast.expr) -> Iterator[str]:
    match node:
        case ast.BinOp(left, ast.Add(), right):
            yield ast.unparse(ast.BinOp(left, ast.Sub(), right))
        case ast.BinOp(left, ast.Sub(), right):
            yield ast.unparse(ast.BinOp(left, ast.Add(), right))
        case ast.UnaryOp(ast.USub(), operand):
            yield ast.unparse(operand)
        case ast.BinOp(op=ast.Mult() | ast.Div() | ast.MatMult()):
            yield f"-({ast.unparse(node)})"


def _other_factor(node: ast.expr) -> Iterator[str]:
    if isinstance(node, ast.BinOp | ast.Call):
        yield f"2 * ({ast.unparse(node)})"
        yield f"({ast.unparse(node)}) / 2"


def _swapped(node: ast.expr) -> Iterator[str]:
    match node:
        case ast.BinOp(left, ast.Sub() | ast.Div() | ast.MatMult() as operator, right):
            yield ast.unparse(ast.BinOp(right, operator, left))
        case ast.Call(function, [first, second, *rest], keywords):
            yield ast.unparse(ast.Call(function, [second, first, *rest], keywords))


def _tightened(tree: ast.Module, part: str) -> Iterator[list[_Edit]]:
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Attribute(attr="ask"), [ast.Constant(name), ast.Call() as kind, *_]):
                stated = {keyword.arg for keyword in kind.keywords}
                if name == part and ast.unparse(kind.func) in _WITH_A_TOLERANCE and "exact" not in stated:
                    tight = copy.copy(kind)
                    tight.keywords = [k for k in kind.keywords if k.arg not in ("figures", "rel", "abs")]
                    tight.keywords.append(ast.keyword("rel", ast.Constant(1e-6)))
                    yield [(kind, ast.unparse(tight))]
