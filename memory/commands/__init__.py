"""The shell commands that agents ran: how a line is split, what each command is for, and what several share."""
