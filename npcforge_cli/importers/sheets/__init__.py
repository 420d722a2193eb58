"""Question-and-answer sheets."""
