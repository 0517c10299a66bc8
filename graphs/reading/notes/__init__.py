"""The grammar of money notes: from clauses to drafts."""
