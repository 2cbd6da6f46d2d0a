"""`dhee-hook`: one model of events, and a thin adapter for each host."""
