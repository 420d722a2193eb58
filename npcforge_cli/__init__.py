"""The `npc-forge` command. Its flags are public; its modules are not."""
