"""Break the harness and the paradigms one decision at a time, and list what no test notices.

`python -m benchmarks.mutation [MODULE…]` flips each comparison, `and`, `or`, `not`, `any`, `all`,
`min` and `max`, and changes each constant that is compared. No file is changed.
"""

import ast
import os
import signal
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from importlib.machinery import SourceFileLoader
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SOURCE = ROOT / "think_different"
READING = ["tests/harness/test_reading.py", "tests/paradigms"]
VALUES = ["tests/harness/test_answers.py", "tests/evals/test_scoring.py", "tests/paradigms"]
RUNNING = ["tests/paradigms", "tests/harness/test_harness.py", "tests/runs/test_journal.py"]
# The tests for each module that decides something. A paradigm's own are in tests/paradigms.
TESTS = {
    **dict.fromkeys(["answers", "dates", "numbers", "quantities", "units", "values"], VALUES),
    **dict.fromkeys(["votes", "write_ups"], VALUES),
    "gates": ["tests/harness/test_gates.py", "tests/paradigms"],
    **dict.fromkeys(["blocks", "expected", "reading"], READING),
    **dict.fromkeys(["driver", "engine", "prompts", "report", "run"], RUNNING),
    **dict.fromkeys(["context", "feed", "recorder"], RUNNING),
}
SECONDS = 90
OPERATORS = {ast.Lt: ast.LtE, ast.Gt: ast.GtE, ast.Eq: ast.NotEq, ast.In: ast.NotIn}
OPERATORS |= {ast.Is: ast.IsNot, ast.And: ast.Or}
OPERATORS |= {second: first for first, second in OPERATORS.items()}
NAMES = {"any": "all", "all": "any", "min": "max", "max": "min"}


def mutants(tree: ast.Module) -> Iterator[tuple[ast.expr, object, str, object]]:
    """Yield each change, as the expression, and the attribute of a node to set."""
    for node in ast.walk(tree):
        match node:
            case ast.Compare(ops=[op, *rest], comparators=[right, *_]):
                yield node, node, "ops", [OPERATORS[type(op)](), *rest]
                if isinstance(right, ast.Constant) and isinstance(right.value, str | int):
                    other = right.value + ("?" if isinstance(right.value, str) else 1)
                    yield node, right, "value", other
            case ast.BoolOp():
                yield node, node, "op", OPERATORS[type(node.op)]()
            case ast.UnaryOp(op=ast.Not()):
                yield node, node, "operand", ast.UnaryOp(ast.Not(), node.operand)
            case ast.Call(func=ast.Name(id=name)) if name in NAMES:
                yield node, node.func, "id", NAMES[name]


def survives(job: tuple[Path, int]) -> str | None:
    path, n = job
    tree = ast.parse(path.read_bytes())
    expression, node, attribute, value = list(mutants(tree))[n]
    setattr(node, attribute, value)
    if child := os.fork():
        passed = os.waitpid(child, 0)[1] == 0
        return f"{path.name}:{expression.lineno}: {ast.unparse(expression)}" if passed else None
    code, load = compile(ast.fix_missing_locations(tree), path, "exec"), SourceFileLoader.get_code
    SourceFileLoader.get_code = lambda self, name: (
        code if self.path == str(path) else load(self, name)
    )
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    signal.alarm(SECONDS)
    tests = TESTS.get(path.stem, ["tests/paradigms"])
    os._exit(
        pytest.main(["-x", "-n0", "--tb=no", "-p", "no:cacheprovider", "--assert=plain", *tests])
    )


if __name__ == "__main__":
    os.chdir(ROOT)
    for library in ("hypothesis", "pydantic.main", "pydantic.fields", "regex", "filelock"):
        import_module(library)  # Once, and not again in every child.
    paths = [SOURCE / f"harness/{name}.py" for name in TESTS]
    paths += [p for p in SOURCE.glob("paradigms/*.py") if "\nPARADIGM = " in p.read_text("utf-8")]
    paths += [SOURCE / "paradigms/base.py"]
    paths = sorted(path for path in paths if path.stem in sys.argv[1:] or not sys.argv[1:])
    jobs = [(p, n) for p in paths for n, _ in enumerate(mutants(ast.parse(p.read_bytes())))]
    survivors = 0
    with ProcessPoolExecutor() as pool:
        for survivor in filter(None, pool.map(survives, jobs)):
            survivors += 1
            print(survivor, flush=True)
    print(f"{survivors} of {len(jobs)} mutants survived")
