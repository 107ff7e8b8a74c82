"""The build step: bundle the TypeScript, and ship the notebooks for `mcp-notebook lab`."""

import runpy
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BundleHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        runpy.run_path(str(root / "scripts" / "bundle.py"), run_name="__main__")
        if self.target_name == "wheel" and version != "editable":
            for file in (*root.glob("notebooks/0*.ipynb"), *root.glob("notebooks/*.py")):
                build_data["force_include"][str(file)] = f"mcp_notebook/_bundled/notebooks/{file.name}"
