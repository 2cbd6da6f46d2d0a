"""Pure functions of text: splitting it, naming it, masking it."""
