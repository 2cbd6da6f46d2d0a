"""Documents, their revisions and links, and the change log."""

from dhee.store.documents.attributes import Attributes
from dhee.store.documents.reader import SCRATCH, SIDE_FILE, Document, Documents
from dhee.store.documents.writer import FILE, FOLDER, Edit, Writer

__all__ = ["FILE", "FOLDER", "SCRATCH", "SIDE_FILE", "Attributes", "Document", "Documents", "Edit", "Writer"]
