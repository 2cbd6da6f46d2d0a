"""What is known about learnings beside their text, and what sleep has done."""
