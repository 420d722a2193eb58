"""A sentiment score from VADER, for the conditions of intents."""
