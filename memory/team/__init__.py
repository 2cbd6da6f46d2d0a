"""What a team shares through its repository. The log in `.dhee/` is the truth, and the store mirrors it."""
