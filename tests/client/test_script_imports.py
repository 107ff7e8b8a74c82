from mcp_notebook.client.imports import with_imports


def test_a_javascript_servers_relative_imports_are_followed_once(tmp_path):
    files = {
        "main.ts": 'import { a } from "./a.js";\nimport "zod";\nconst b = require("./lib");',
        "a.ts": "export * from './main.ts';",
        "lib/index.js": 'await import("../gone.js");',
        "unused.ts": "",
    }
    (tmp_path / "lib").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert with_imports(tmp_path / "main.ts") == [
        tmp_path / name for name in ("main.ts", "a.ts", "lib/index.js")
    ]
