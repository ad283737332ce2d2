"""Copies Python code without the bodies of the Warp kernels and functions that a pack holds."""

from __future__ import annotations

import ast
import io
import shutil
import tempfile
import tokenize
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from kernelpack import _core
from kernelpack._front_end import warn
from kernelpack.errors import FileError, InvalidArgumentError, NotFoundError
from kernelpack.warp import _syntax
from kernelpack.warp._index import Definition, read_indexes

# These hold the bodies too, as bytecode or as history.
_LEFT_OUT = ("__pycache__", ".git", ".hg", ".svn")
_WARP_DECORATORS = ("kernel", "func", "func_grad", "func_replay", "integrand")
_MOST_NAMED = 8


def write_stubs(pack: Path, source: Path, output: Path) -> str:
    """Does what the `stubs` command describes, and gives its summary."""
    _check_folders(source, output)
    stubber = _Stubber(_core.Pack(pack))

    # The copy appears whole or not at all.
    output = output.resolve()
    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=output.parent, prefix=f".{output.name}-") as temporary:
        copy = Path(temporary, "copy")
        _copy(source, copy)
        root = source.absolute() if source.is_dir() else source.absolute().parent
        for file in sorted(copy.rglob("*.py")):
            if file.is_file():
                stubber.stub_file(file, root / file.relative_to(copy))
        if stubber.stubbed == 0:
            raise NotFoundError(f"{source} has none of the kernels and functions in {pack}.")
        copy.replace(output)

    stubber.report_what_stays()
    bodies = "1 body" if stubber.stubbed == 1 else f"{stubber.stubbed} bodies"
    return f"wrote {output}, without {bodies}"


def _check_folders(source: Path, output: Path) -> None:
    if not source.exists():
        raise NotFoundError(f"Cannot read {source}: there is no such folder.")
    if output.exists() and not (output.is_dir() and not any(output.iterdir())):
        raise InvalidArgumentError(
            f"{output} is in the way. Name a new folder, or remove that one."
        )
    if output.resolve().is_relative_to(source.resolve()):
        raise InvalidArgumentError(f"{output} is inside {source}. Put the copy elsewhere.")


def _copy(source: Path, copy: Path) -> None:
    def left_out(_: str, names: list[str]) -> list[str]:
        compiled = (name for name in names if name.endswith(".pyc") and name[:-1] in names)
        return [*_LEFT_OUT, *compiled]

    try:
        if source.is_dir():
            shutil.copytree(source, copy, ignore=left_out, ignore_dangling_symlinks=True)
        else:
            copy.mkdir()
            shutil.copy2(source, copy)
    except OSError as error:
        raise FileError(f"Cannot copy {source}: {error}") from error


class _Stubber:
    def __init__(self, pack: _core.Pack) -> None:
        self.stubbed = 0
        self._pack = pack.name
        self._staying: dict[str, list[str]] = defaultdict(list)
        self._modules: dict[str, dict[str, Definition]] = defaultdict(dict)

        for index in read_indexes(pack).values():
            for digest, definition in index.definitions.items():
                known = self._modules[definition.module].setdefault(digest, definition)
                known.kept = known.kept or definition.kept
        if not self._modules:
            raise InvalidArgumentError(
                f"{pack.name} has no Warp kernels that stubs can stand for. Build or record it "
                "with this release."
            )

    def stub_file(self, copy: Path, original: Path) -> None:
        packed = self._definitions_in(original)
        content = copy.read_bytes()
        try:
            tree = ast.parse(content, original)
        except (SyntaxError, ValueError) as error:
            if packed:
                raise InvalidArgumentError(f"Cannot read {original} as Python: {error}") from error
            return

        names = {definition.name for definition in packed.values()}
        functions = [
            (name, node, _syntax.body_digest(node) if name in names else "")
            for name, node in _functions(tree)
        ]
        self._refuse_edits(original, functions, packed)
        chosen = [
            (node, _syntax.stub_statements(digest, packed[digest].captured))
            for name, node, digest in functions
            if self._can_go(f"{original.name}:{node.name}", name, node, packed.get(digest))
        ]
        if chosen:
            mode = copy.stat().st_mode
            copy.unlink()  # It may be read-only.
            copy.write_bytes(_replace_bodies(content, chosen))
            copy.chmod(mode)
            self.stubbed += len(chosen)

    def _definitions_in(self, file: Path) -> dict[str, Definition]:
        """Those of the modules that the file may have been imported as."""
        parts = (
            file.resolve().parent.parts
            if file.stem == "__init__"
            else (*file.resolve().parent.parts, file.stem)
        )
        names = [".".join(parts[start:]) for start in range(1, len(parts))] + [file.stem]
        return {
            digest: definition
            for name in names
            for digest, definition in self._modules.get(name, {}).items()
        }

    def _refuse_edits(
        self,
        file: Path,
        functions: list[tuple[str, ast.FunctionDef, str]],
        packed: dict[str, Definition],
    ) -> None:
        names = {definition.name for definition in packed.values()}
        intact = {name for name, _, digest in functions if digest in packed}
        for name, node, _ in functions:
            if name in names - intact and _is_decorated_for_warp(node) and _has_body(node):
                raise InvalidArgumentError(
                    f"{name} in {file} differs from the one in {self._pack}. Build or record the "
                    "pack again."
                )

    def _can_go(
        self, title: str, name: str, node: ast.FunctionDef, packed: Definition | None
    ) -> bool:
        if packed is None or packed.name != name:
            reason = "not in the pack" if _is_decorated_for_warp(node) and _has_body(node) else ""
        elif not packed.is_kernel and not node.decorator_list:
            reason = "a plain function, which Python may call"
        else:
            reason = packed.kept
            if not reason:
                return True
        if reason:
            self._staying[reason].append(title)
        return False

    def report_what_stays(self) -> None:
        for reason, titles in self._staying.items():
            more = f" and {len(titles) - _MOST_NAMED} more" if len(titles) > _MOST_NAMED else ""
            warn(f"The body stays ({reason}) of {', '.join(titles[:_MOST_NAMED])}{more}.")


def _functions(node: ast.AST, scope: str = "") -> Iterator[tuple[str, ast.FunctionDef]]:
    """Each with its qualified name."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.FunctionDef):
            yield f"{scope}{child.name}", child
        if isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef):
            yield from _functions(child, f"{scope}{child.name}.<locals>.")
        elif isinstance(child, ast.ClassDef):
            yield from _functions(child, f"{scope}{child.name}.")
        elif not isinstance(child, ast.expr):
            yield from _functions(child, scope)


def _is_decorated_for_warp(function: ast.FunctionDef) -> bool:
    paths = (_syntax.path_of(getattr(each, "func", each)) for each in function.decorator_list)
    return any(path and path[-1] in _WARP_DECORATORS for path in paths)


def _has_body(function: ast.FunctionDef) -> bool:
    statements = _syntax.statements_of(function)
    return bool(statements) and not isinstance(statements[0], ast.Raise)


def _replace_bodies(content: bytes, chosen: list[tuple[ast.FunctionDef, list[str]]]) -> bytes:
    """All else keeps its bytes."""
    encoding, _ = tokenize.detect_encoding(io.BytesIO(content).readline)
    lines = io.StringIO(content.decode(encoding), newline="").readlines()

    for function, statements in sorted(chosen, key=lambda each: -each[0].lineno):
        row, column = _end_of_header(function, lines)
        head = lines[row][:column]
        newline = lines[0][len(lines[0].rstrip("\r\n")) :] or "\n"
        margin = _margin(lines[function.lineno - 1])
        first = function.body[0]
        indent = _margin(lines[first.lineno - 1]) if first.lineno - 1 > row else f"{margin}    "

        if (docstring := ast.get_docstring(function, clean=False)) is not None:
            written = ast.get_source_segment("".join(lines), first)
            statements = [written or repr(docstring), *statements]
        body = [f"{indent}{statement}{newline}" for statement in statements]
        lines[row : _end_of_body(function, lines, margin)] = [f"{head}{newline}", *body]
    return "".join(lines).encode(encoding)


def _margin(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def _end_of_header(function: ast.FunctionDef, lines: list[str]) -> tuple[int, int]:
    """The index of the line with the colon that ends it, and the column after that."""
    start, depth = function.lineno - 1, 0
    for token in tokenize.generate_tokens(iter(lines[start : function.end_lineno]).__next__):
        if token.type == tokenize.OP and token.string == ":" and depth == 0:
            return start + token.end[0] - 1, token.end[1]
        if token.type == tokenize.OP:
            depth += (token.string in "([{") - (token.string in ")]}")
    raise InvalidArgumentError(f"The definition of {function.name} has no colon.")


def _end_of_body(function: ast.FunctionDef, lines: list[str], margin: str) -> int:
    """The index after its last line. Comments that are indented as it is belong to it."""
    end = function.end_lineno or function.lineno
    for row in range(end, len(lines)):
        if lines[row].lstrip().startswith("#") and len(_margin(lines[row])) > len(margin):
            end = row + 1
        elif lines[row].strip():
            break
    return end
