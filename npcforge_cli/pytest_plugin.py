"""Collects NPCs' tests for pytest."""
