"""Learning from misses: grouping them, and adding a phrase to an intent."""
