"""One archive of a workspace as it was at one moment, and a workspace made from such an archive."""

import json
import os
import shutil
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hardwon.errors import InputError
from hardwon.layout import AUTHORED, BACKUPS, PLAN, STATE_FOLDER, STORES
from hardwon.ledger.change import OWNER
from hardwon.ledger.database import SCHEMA_NAME_FILE, SQLITE_FILE, Database
from hardwon.ledger.disk import read_or_none
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.schema import now, stamp
from hardwon.ledger.stand_ins import WITH_CREDENTIALS, stood_in
from hardwon.operations import newer_effects
from hardwon.operations.copying import as_sqlite
from hardwon.secret_files import is_secret_entry
from hardwon.write_back.targets import read_targets

_LEFT_OUT = (STATE_FOLDER, ".git", ".venv", SCHEMA_NAME_FILE, BACKUPS)
_ORIGIN = f"{STATE_FOLDER}/backup.json"


def back_up(ledger: Ledger, archive: Path, *, with_runs: bool) -> dict[str, Any]:
    """Runs go on. Their commits wait while the database and the files with history are copied."""
    root, archive = ledger.root, archive.expanduser().resolve()
    links: list[str] = []
    secrets: list[str] = []
    if archive.exists() or not archive.parent.is_dir():
        raise InputError(f"{archive} is there already, or its folder is not. Name a new file.")
    with TemporaryDirectory(prefix=".hardwon-backup-", dir=archive.parent) as made:
        staged, unfinished = Path(made, "workspace"), Path(made, "archive")
        left_out = [*(root / name for name in _LEFT_OUT), Path(made)]
        if not with_runs:
            left_out.append(root / "runs")
        with ledger.rehearsal(OWNER) as change:
            staged.mkdir()
            sources = {SQLITE_FILE: as_sqlite(change.connection, root, staged), _ORIGIN: Path(made, "origin")}
            origin = {"time": now(), "folder": str(root), "postgres_schema": ledger.database.schema}
            sources[_ORIGIN].write_text(json.dumps(origin))
            for file in _files(root, left_out, links, secrets):
                name = file.relative_to(root).as_posix()
                sources[name] = file
                if name.split("/")[0] in (*AUTHORED, *STORES):
                    (staged / name).parent.mkdir(parents=True, exist_ok=True)
                    sources[name] = Path(shutil.copy2(file, staged / name))
            credentials = [name for path in WITH_CREDENTIALS for name in _take_out_credentials(staged, path)]
        unfinished.touch(mode=0o600)
        with tarfile.open(unfinished, "w:gz", compresslevel=6, dereference=True) as packed:
            for name, file in sources.items():
                if os.path.exists(file):
                    packed.add(file, name)
        with unfinished.open("rb") as written:
            os.fsync(written.fileno())
        unfinished.rename(archive)
    return {
        "archive": str(archive),
        "files": len(sources),
        "bytes": archive.stat().st_size,
        "links": links,
        "secret_files": sorted(secrets),
        "credentials": credentials,
    }


def restore(archive: Path, folder: Path, record_from: Path | None = None) -> dict[str, Any]:
    """The folder appears whole or not at all. It keeps its rows in SQLite.

    `record_from` is where the backup's workspace is now, if it has moved.
    """
    folder = folder.expanduser().resolve()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(
            f"{folder} is not empty. A backup is restored into a new folder, and overwrites nothing."
        )
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".hardwon-restore-", dir=folder.parent) as made:
        staged = Path(made, "workspace")
        try:
            with tarfile.open(archive, "r:gz") as packed:
                packed.extractall(staged, filter="data")
                # The checksum is at the very end, past what tar reads.
                while packed.fileobj and packed.fileobj.read(2**20):
                    pass
        except (tarfile.TarError, EOFError, OSError, zlib.error) as error:
            raise InputError(f"{archive} cannot be restored: {error}.") from None
        if not (staged / PLAN).is_file() or not (staged / SQLITE_FILE).is_file():
            raise InputError(f"{archive} is not a backup of a workspace.")
        origin = _origin(staged, record_from)
        with closing(Database(staged)) as database, database.write() as connection:
            newer = newer_effects.take_in(connection, origin, folder, writes_back=_writes_back(staged))
        staged.rename(folder)
    return {
        "workspace": str(folder),
        "record_from": newer.read,
        "newer_calls": newer.calls,
        "held": newer.doubts,
    }


def _writes_back(root: Path) -> bool:
    """Settings that cannot be read may have a target."""
    try:
        return bool(read_targets(root))
    except InputError:
        return True


def _origin(staged: Path, named: Path | None) -> newer_effects.Origin:
    told = {"time": stamp(datetime.fromtimestamp((staged / SQLITE_FILE).stat().st_mtime, UTC))}
    if (staged / _ORIGIN).is_file():
        told = json.loads((staged / _ORIGIN).read_text())
        (staged / _ORIGIN).unlink()
    if named:
        return newer_effects.Origin(told["time"], named.expanduser().resolve(), is_named=True)
    folder = Path(told["folder"]) if "folder" in told else None
    return newer_effects.Origin(told["time"], folder, told.get("postgres_schema"))


def _take_out_credentials(staged: Path, path: str) -> list[str]:
    """Gives the names of the variables that now stand in for them."""
    content, values = stood_in(path, read_or_none(staged / path))
    if content and values:
        (staged / path).write_bytes(content)
    return list(values)


def _files(root: Path, left_out: list[Path], links: list[str], secrets: list[str]) -> Iterator[Path]:
    """Adds the names of the links and secret files that it passes over to those lists."""
    for folder, inner, names in os.walk(root):
        inner[:] = [name for name in inner if Path(folder, name) not in left_out]
        for name in (*inner, *names):
            path = Path(folder, name)
            is_database = str(path).startswith(str(root / SQLITE_FILE))
            if path.is_symlink():
                links.append(path.relative_to(root).as_posix())
            elif is_secret_entry(str(path)):
                secrets.append(path.relative_to(root).as_posix())
                inner[:] = [other for other in inner if other != name]
            elif path.is_file() and path not in left_out and not is_database:
                yield path
