"""Asking the NPC's fallback, which is usually a language model. Only an NPC that has one imports any of this."""
