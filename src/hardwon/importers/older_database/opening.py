"""Opens a workspace's ledger, after taking in whatever an older program has written to its file."""

import sqlite3
from pathlib import Path

import sqlalchemy as sa

from hardwon.errors import HardwonError
from hardwon.importers.older_database.tables import has_news
from hardwon.ledger.database import SQLITE_FILE, open_lock, sqlite_engine
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.prepared import driver
from hardwon.plan.settings import environment


def open_with_older_tables(root: Path) -> Ledger:
    url = environment(root).get("HARDWON_DATABASE_URL") or None
    if not url:
        take_in_older_tables(root)
    return Ledger(root, url)


def take_in_older_tables(root: Path) -> None:
    """Comes before the ledger opens the file, since that changes it and the backup must be as it was."""
    if not (root / SQLITE_FILE).exists():
        return
    engine = sqlite_engine(root)
    with open_lock(root):
        try:
            with engine.connect() as connection:
                if has_news(driver(connection)):
                    # Most workspaces never get here, and need not load the importer.
                    from hardwon.importers.older_database.migration import migrate_on_open

                    migrate_on_open(connection, root)
        except (sa.exc.DBAPIError, sqlite3.Error) as error:
            cause = error.orig if isinstance(error, sa.exc.DBAPIError) else error
            raise HardwonError(f"The database ({SQLITE_FILE}) failed: {cause}") from error
        finally:
            engine.dispose()
