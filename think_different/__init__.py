"""Switch how a chat agent thinks."""
