"""The config files of other MCP clients."""
