"""termy: this package is the NPC's folder, and holds its command."""
