"""From intents to one memory-mapped file, and reading that file."""
