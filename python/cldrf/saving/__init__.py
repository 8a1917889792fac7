"""The saved fit: its file, its typed document, and the migration of older formats."""

from cldrf.saving.archive import load_model, save_model
from cldrf.saving.document import FORMAT

__all__ = ["FORMAT", "load_model", "save_model"]
