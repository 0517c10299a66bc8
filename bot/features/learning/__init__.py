"""Teaching the router the words of the lender's own people."""
