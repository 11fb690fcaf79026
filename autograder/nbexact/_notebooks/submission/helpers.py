"""What an assert cell relies on the student to leave alone, for the runner to watch over."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from nbexact._notebooks.submission.names import defined
from nbexact._notebooks.submission.template import bare
from nbexact._syntax import parse

#: Only code that has one of these can make an answer equal anything, so no other is traced.
_ARTFUL = re.compile(
    r"__(?:eq|ne|lt|le|r?sub)__|\b(?:ANY|mock|approx|exec|eval|setattr|__import__|importlib)\b"
)
#: Tracing would change what such a test measures.
_TIMED = re.compile(r"timeit|%%?time\b|\b(?:time|perf_counter|process_time|monotonic)(?:_ns)?\(")
_MAGIC = re.compile(r"^([ \t]*)[%!].*", re.MULTILINE)
_SET_ATTRIBUTE = re.compile(r"\.(\w+) *=(?!=)")
_R_FUNCTION = re.compile(
    r"""^[ \t]*[`"']?([\w.=!<]+?)[`"']? *(?:<<?-|=) *(?:function|\\) *\(""", re.MULTILINE
)
_R_CHECKS = re.compile(
    r"(stopifnot|stop|identical|isTRUE|all\.equal|test_that|assert_that|expect_\w+)(\..+)?"
)
_R_OPERATORS = re.compile(r"(==|!=|<=?|Ops|all\.equal)(\..+)?")


@dataclass(frozen=True)
class Authored:
    """What the instructor wrote beside the released notebook."""

    #: The answer cells, as released and with their solutions.
    answers: tuple[str, ...] = ()
    #: The Python files of the source folder.
    modules: str = ""


@dataclass
class _Given:
    """What the instructor's cells have bound so far."""

    #: By name: the statement that defines or imports it.
    statements: dict[str, str] = field(default_factory=dict)
    #: By name: the full path of what was imported under it.
    origins: dict[str, str] = field(default_factory=dict)
    stars: list[str] = field(default_factory=list)
    #: Those that were assigned some other value, which may well be the student's.
    assigned: set[str] = field(default_factory=set)

    def read(self, source: str) -> None:
        for node in _parsed(source).body:
            if isinstance(node, ast.Import | ast.ImportFrom):
                self.read_import(node)
            elif isinstance(node, ast.FunctionDef | ast.ClassDef):
                self.statements[node.name] = ast.unparse(node)
            elif isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda):
                self.statements[ast.unparse(node.targets[0])] = ast.unparse(node)
            else:
                inner = (each for each in ast.walk(node) if isinstance(each, ast.Name))
                self.assigned.update(each.id for each in inner if isinstance(each.ctx, ast.Store))

    def read_import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            name = alias.asname or alias.name.partition(".")[0]
            if isinstance(node, ast.Import):
                self.origins[name] = alias.name if alias.asname else name
            elif name == "*":
                self.stars.append(node.module or "")
            else:
                self.origins[name] = f"{node.module}.{alias.name}"
            self.statements[name] = ast.unparse(node)


def plan(given: Sequence[str], test: str, authored: Authored, own: str) -> dict[str, Any]:
    """For the runner's `vigil`. `given` are the instructor's earlier cells; `own` is the student's code."""
    instructors = "\n".join([*given, test, authored.modules])
    wildcards = re.findall(r"\bclass (\w+)", authored.modules)
    if re.search(r"\bANY\b", instructors) and not re.search(r"\bANY\b", own):
        wildcards.append("_ANY")
    trace = bool(_ARTFUL.search(own)) and not _TIMED.search(test)
    return _helpers(tuple(given), test, authored.answers) | {"wildcards": wildcards, "trace": trace}


@lru_cache(maxsize=512)
def _helpers(cells: tuple[str, ...], test: str, answers: tuple[str, ...]) -> dict[str, Any]:
    given, local = _Given(), _Given()
    model = "\n".join(answers)
    for node in (node for answer in answers for node in _parsed(answer).body):
        if isinstance(node, ast.Import | ast.ImportFrom):
            given.read_import(node)
    for source in cells:
        given.read(source)
    local.read(test)
    # What the model answer defines is the student's to write. What it imports is not.
    asked = defined(model) | given.assigned | local.assigned | local.statements.keys()
    paths, waiting = set[str](), [test]
    while waiting:
        new = set(_paths(waiting.pop())) - paths
        paths |= new
        waiting += [given.statements[path] for path in new - asked if path in given.statements]
    roots = {path.partition(".")[0] for path in paths}
    origins, set_by_design = (
        given.origins | local.origins,
        set(_SET_ATTRIBUTE.findall("\n".join([*cells, model]))),
    )
    in_modules = {f"builtins.{root}" for root in roots}
    for path in paths:
        root, dot, rest = path.partition(".")
        if root in origins and path.rpartition(".")[2] not in set_by_design:
            in_modules.add(origins[root] + dot + rest)
    if "unittest" in {origin.partition(".")[0] for origin in origins.values()}:
        in_modules.update(f"unittest.TestCase.{name}" for name in re.findall(r"\.(assert\w+)", test))
    names = sorted(roots - asked)
    return {
        "names": names,
        "given": {name: given.statements[name] for name in names if name in given.statements},
        "stars": given.stars,
        "paths": sorted(in_modules),
    }


def _paths(source: str) -> Iterator[str]:
    """The names that the code reads, with their attributes, as in `np.testing.assert_allclose`."""
    for node in ast.walk(_parsed(source)):
        if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
            path = ast.unparse(node)
            if re.fullmatch(r"[\w.]+", path):
                yield path


def _parsed(source: str) -> ast.Module:
    for text in (source, _MAGIC.sub(r"\1pass", source)):
        try:
            return parse(text)
        except (SyntaxError, ValueError):
            continue
    return ast.Module([], [])


def replaced_in_r(given: Sequence[str], test: str, authored: Authored, own: Iterable[str]) -> list[str]:
    """R is not watched as it runs, so this goes by the functions that the student's cells define."""
    helpers = {name: bare(source) for source in given for name in _R_FUNCTION.findall(source)}
    reached = "\n".join([test, *(source for name, source in helpers.items() if name in test)])
    called = set(re.findall(r"([\w.]+) *\(", reached))
    found = []
    for source in own:
        for start in _R_FUNCTION.finditer(source):
            name = start[1]
            if name in _R_FUNCTION.findall("\n".join(authored.answers)):
                continue
            # The function ends, at the latest, at the first brace that closes at the margin.
            text = re.split(r"(?<=\n})|\n(?=[^\s}])", source[start.start(1) :])[0]
            edited = name in helpers and bare(text) not in helpers[name]
            if _R_OPERATORS.fullmatch(name) or (name in called and (edited or _R_CHECKS.fullmatch(name))):
                found.append(name)
    return found
