"""The shell: its grammar, its file commands, the verbs and the REPL."""
