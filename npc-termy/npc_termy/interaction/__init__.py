"""The ways of putting a request: one at a prompt, a script, or only for its command."""
