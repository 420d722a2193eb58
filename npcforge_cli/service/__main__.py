"""The background gateway. `npc-forge serve` and the systemd unit both run this module."""

import logging
import os
import sys

from npcforge_cli.service import log, options, server
from npcforge_core import NpcForgeError

log.capture_output()
log.attach_handler()
try:
    server.run(options.last().amended({}).settings(), is_background=True, announce=logging.getLogger("npcforge").info)
except NpcForgeError as error:
    logging.getLogger("npcforge").error("%s", error)
    sys.exit(os.EX_CONFIG)
