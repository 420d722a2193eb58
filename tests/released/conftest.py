collect_ignore_glob = ["[0-9]*"]  # the samples hold NPC folders, which the pytest plugin would take for tests
