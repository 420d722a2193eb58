"""Matching by meaning, with a small sentence-embedding model."""
