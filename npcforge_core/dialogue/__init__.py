"""The turn: a pure function from an NPC, a state and a message to a reply and the next state."""
