"""The front ends: CLI, chat, Pi, MCP and proxy. Each only passes text in and events out."""
