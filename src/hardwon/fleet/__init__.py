"""Workers that share runs on PostgreSQL. DBOS is used here and nowhere else."""
