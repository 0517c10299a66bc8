"""A chat front end for a lender who runs Apache Fineract: its loans are copied in, and repayments sent out."""
