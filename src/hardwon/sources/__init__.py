"""Where the items of a for_each come from."""
