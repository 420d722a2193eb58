"""Running the gateway as a process: in the foreground, in the background, or under systemd."""
