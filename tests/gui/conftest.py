import os

import pytest

os.environ["QT_QPA_PLATFORM"] = "offscreen"

from npuviz.gui.theme import apply_theme


@pytest.fixture(autouse=True)
def dark_theme_and_own_settings(qapp, tmp_path, monkeypatch):
    monkeypatch.setenv("NPUVIZ_CONFIG", str(tmp_path / "config"))
    apply_theme(qapp, "dark")
