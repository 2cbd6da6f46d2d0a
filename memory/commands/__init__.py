"""Shell commands as episodes hold them: what each is for, how it went, and what several have in common."""
