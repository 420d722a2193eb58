"""Turning other people's formats into an NPC."""
