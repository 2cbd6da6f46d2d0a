"""What is searched: passages, their keyword index, their vectors, and the models behind those."""
