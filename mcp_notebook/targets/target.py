"""What a target is: one kind of text that tools can be written as."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from mcp_notebook.catalog.selection import Selection
from mcp_notebook.schema.properties import Properties
from mcp_notebook.targets.cache import TypeCache
from mcp_notebook.targets.links import Linked, Links

Write: TypeAlias = Callable[[TypeCache, Sequence[Selection], Properties], str]
WriteLinked: TypeAlias = Callable[[TypeCache, Selection, Properties, Links], Linked]


@dataclass(frozen=True, slots=True, kw_only=True)
class Target:
    title: str
    """Of its pane. Targets with one title share a pane, and the user chooses among them by name."""
    syntax: str
    """For highlighting, as Pygments names it."""
    suffix: str
    write: Write
    write_linked: WriteLinked | None = None
    """Writes one tool, with the lines of each property. Without it, no line of the pane lights up."""
    has_camel_names: bool = False
    """Whether it can name properties in camelCase, and not only as on the wire."""
    is_imported_by_name: bool = False
    """Whether a file's name must be an identifier that hides no package, as in Python."""
    form_of: str | None = None
    """The target that this is another form of. A form has no pane, and its flag is `--NAME`."""
    about: str = ""
    """The help for a form's flag."""
