"""Apache Fineract's REST API: the calls, and the records that they give."""
