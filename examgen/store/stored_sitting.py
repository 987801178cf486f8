"""A sitting written to its folder, and opened again with no need of its types."""

import logging
from pathlib import Path

from examgen.errors import InputError
from examgen.store.disk import write_durably
from examgen.store.documents import documents_of, read_documents
from examgen.store.folder import open_key, steady
from examgen.store.names import DOCUMENTS, KEY
from examgen.store.sitting import Sitting


def store_sitting(sitting: Sitting, staging: Path) -> None:
    write_durably(staging / DOCUMENTS, documents_of(sitting))
    write_durably(staging / KEY, sitting.key.to_json())


def open_sitting(folder: Path) -> Sitting:
    """What was printed. A 0.1.0 build is upgraded first."""
    path = folder / DOCUMENTS
    with steady(folder):
        key = open_key(folder)
        data = path.read_bytes() if path.is_file() else None
    if not key.worksheets[0].definition:
        from examgen.store.upgrade import REWORDED, upgrade

        upgraded = upgrade(folder)
        logging.getLogger(__name__).warning("Note: %s", REWORDED)
        key, data = upgraded.key, documents_of(upgraded)
    if data is None:
        raise InputError(
            "the stored sheets are missing. Restore the file from a copy, or build the same exam "
            "file again. Marking does not need it.",
            code="damaged",
            place=str(path),
        )
    return read_documents(path, data, key)
