"""What is searched: passages, their keyword index and their vectors."""
