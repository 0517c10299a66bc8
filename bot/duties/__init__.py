"""The lender's routines. Actions, chores, commands and callbacks share them."""
