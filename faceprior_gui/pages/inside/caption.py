"""The line at the top of a section that says what this data shows."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget

from faceprior.diagnostics.findings import Finding
from faceprior_gui import theme
from faceprior_gui.widgets import Action, label, row
from faceprior_gui.widgets.basics import ActionButton


class Caption(QWidget):
    """It keeps room for two lines, so that the plots stand still while a drag changes its words."""

    def __init__(self) -> None:
        super().__init__()
        self.finding = Finding("")
        self._icon, self.text = QLabel(), label(wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.button = ActionButton()
        self.setLayout(row(self._icon, (self.text, 1), self.button, gap=theme.NEAR))

    def say(self, finding: Finding, action: Action | None) -> None:
        self.finding = finding
        icon = theme.icon("info", "warning") if finding.is_blank else theme.icon("lightbulb", "accent")
        self._icon.setPixmap(icon.pixmap(22, 22))
        self.text.setText(finding.text)
        self.setMinimumHeight(2 * self.text.fontMetrics().lineSpacing() + 2)
        self.button.offer(action)
        self.setVisible(bool(finding.text))
