"""Maren, who keeps the ferry. This package is an NPC folder: it has data and no code."""
