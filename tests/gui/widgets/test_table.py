import pytest

from faceprior_gui.widgets import Table


@pytest.mark.parametrize(("width", "lines"), [(900, 1), (330, 2), (120, 2)])
def test_columns_fill_the_width_and_never_pass_it(app, qtbot, width, lines):
    table = Table("Ranking")
    qtbot.addWidget(table)
    table.fill(["Method", "Equal error rate", "Verification rate", "Area under curve"], [["jb", 1, 2, 3]])
    table.resize(width, 200)
    table.show()
    assert table.horizontalHeader().length() == table.viewport().width()
    assert len(table.cells.titles[1].splitlines()) == lines
    assert ("…" in table.cells.titles[2]) == (width == 120)
