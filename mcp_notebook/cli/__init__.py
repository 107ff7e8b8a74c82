"""The `mcp-notebook` command."""
