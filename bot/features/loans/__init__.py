"""New loans, a loan's status and statement, waivers and write-offs."""
