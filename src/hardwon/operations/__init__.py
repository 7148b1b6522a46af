"""Looking after a whole workspace: backup, restore, moving between databases, and pruning."""
