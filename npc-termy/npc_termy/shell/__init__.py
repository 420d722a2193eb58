"""Running commands in bash, and dealing with the shell that termy was started from."""
