"""The Python module as a target."""

from mcp_notebook.catalog.selection import Selection
from mcp_notebook.schema.properties import Properties
from mcp_notebook.targets.cache import TypeCache
from mcp_notebook.targets.links import Linked, Links, Note, spans_of
from mcp_notebook.targets.python.module import PythonModule
from mcp_notebook.targets.python.rules import PYTHON_RULES
from mcp_notebook.targets.target import Target


def _write_linked(types: TypeCache, tool: Selection, properties: Properties, links: Links) -> Linked:
    module = PythonModule(types.document([tool]))
    applied = {
        (at, note.rule.name, PYTHON_RULES[note.rule.name].sentence.format(*note.details)): note
        for at, notes in enumerate(links.notes)
        for note in notes
    }
    notes = [
        Note(
            link=at,
            target="Python",
            rule=name,
            sentence=sentence,
            loss="not in the type" if PYTHON_RULES[name].is_lost else None,
            counterexample=links.counterexample(note) if PYTHON_RULES[name].is_lost else None,
        )
        for (at, name, sentence), note in applied.items()
    ]
    return Linked(module.text, spans_of(links.schema_pointers, module.lines), notes)


PYTHON = Target(
    title="Python",
    syntax="python",
    suffix=".py",
    write=lambda types, selections, _: PythonModule(types.document(selections)).text,
    write_linked=_write_linked,
    is_imported_by_name=True,
)
