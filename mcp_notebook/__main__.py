import sys

from mcp_notebook.cli.main import main

sys.exit(main())
