"""Game characters that keep to their quest, and keep its secrets."""
