"""Members' savings, in and out, and the fees that they pay beside the loan."""
