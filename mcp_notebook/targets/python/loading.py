"""Runs a generated module, to get one of its types as an annotation that pydantic can read."""

import ast
import sys
import typing
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

from pydantic import WithJsonSchema
from typing_extensions import TypeAliasType

_NO_VALUE = "__no_value__"


@contextmanager
def loaded_type(source: str, name: str) -> Iterator[object]:
    """It has no docstrings. Its quoted names can be resolved only until the block ends."""
    module = ModuleType(f"generated_{uuid.uuid4().hex}")
    scope = vars(module)
    scope[_NO_VALUE] = typing.Annotated[None, WithJsonSchema({"not": {}})]
    tree = ast.fix_missing_locations(_ForPydantic().visit(ast.parse(source)))
    sys.modules[module.__name__] = module
    try:
        exec(compile(tree, "<generated>", "exec", optimize=2, dont_inherit=True), scope)
        # pydantic follows a recursive alias only as a `type` alias, which must be made in its own module.
        for alias, annotation in module.__annotations__.items():
            if annotation is typing.TypeAlias:
                given = {"make": TypeAliasType, "name": alias, "value": scope[alias]}
                scope[alias] = eval("make(name, value)", scope, given)
        yield scope[name]
    finally:
        del sys.modules[module.__name__]


class _ForPydantic(ast.NodeTransformer):
    """Respells the two types that pydantic lacks, without changing which JSON values fit."""

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Name(_NO_VALUE, ast.Load()) if node.id == "Never" else node

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        """A tuple with a rest always stands in a union with a list that holds all its values."""
        parts = node.slice.elts if isinstance(node.slice, ast.Tuple) else []
        if _is_of(node, "tuple") and any(_is_of(part, "Unpack") for part in parts):
            return ast.Name(_NO_VALUE, ast.Load())
        return self.generic_visit(node)


def _is_of(node: ast.expr, generic: str) -> bool:
    return isinstance(node, ast.Subscript) and isinstance(node.value, ast.Name) and node.value.id == generic
