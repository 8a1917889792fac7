"""The saved fit: its file, its typed document, and the migration of older formats."""

from cldrf.saving.archive import load_curves, save_curves
from cldrf.saving.document import FORMAT

__all__ = ["FORMAT", "load_curves", "save_curves"]
