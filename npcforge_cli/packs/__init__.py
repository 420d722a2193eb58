"""Making, storing and removing knowledge packs."""
