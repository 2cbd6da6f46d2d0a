"""The repo brain: an index of a checkout's code and history, and the record of its test runs."""
