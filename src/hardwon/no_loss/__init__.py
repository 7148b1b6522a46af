"""Shows, rule by rule and with no model, that a rewrite of instructions lost nothing."""
