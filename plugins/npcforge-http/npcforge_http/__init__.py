"""Tools that let an NPC call a JSON API."""
