"""The stages of sleep that need an LLM."""
