"""The tests of an NPC, which `npc-forge test` and the pytest plugin both run."""
