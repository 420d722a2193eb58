"""A language model behind an NPC, for the messages that it does not know."""
