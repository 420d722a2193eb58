"""Several NPCs behind one name."""
