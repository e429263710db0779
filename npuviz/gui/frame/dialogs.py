"""Asking for a file."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget


def ask_to_read(parent: QWidget, title: str, folder: Path, kinds: str) -> str:
    """Empty if the user cancels."""
    return QFileDialog.getOpenFileName(parent, title, str(folder), f"{kinds};;All files (*)")[0]


def ask_to_write(parent: QWidget, title: str, suggestion: Path, kinds: str) -> str:
    """A name typed without a suffix gets the suggestion's, before the dialog asks about replacing a file."""
    dialog = QFileDialog(parent, title, str(suggestion.absolute()), kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suggestion.suffix)
    path = dialog.selectedFiles()[0] if dialog.exec() else ""
    dialog.deleteLater()
    return path
