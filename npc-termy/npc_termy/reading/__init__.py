"""From text to a reply, with repeats, conditions and "it". Nothing here runs a command or prints."""
