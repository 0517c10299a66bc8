"""Money that moves through gateways."""
