"""`python -m npc_termy`, by which a command reaches a termy that is not on the PATH."""

from npc_termy.main import main

main()
