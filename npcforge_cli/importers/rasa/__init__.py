"""Rasa 2 and 3 projects."""
