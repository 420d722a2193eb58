"""Exports an NPC as a page or a JavaScript module that needs no server."""
