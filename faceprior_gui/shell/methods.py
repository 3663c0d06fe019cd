"""The choice of methods in the settings, with a way to add one's own."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QWidget

from faceprior.base.errors import InputError
from faceprior.models import registry
from faceprior.study.settings import Settings
from faceprior_gui import theme
from faceprior_gui.dialogs import Form
from faceprior_gui.state import State
from faceprior_gui.widgets import button, column, set_tip

_LONGEST = 28  # characters of a name that fit the panel
_HOW = (
    "Name a class with fit(X, identities) and score_pairs(A, B). Its module must be installed, or be in the "
    "folder from which FacePrior was started."
)


class MethodChooser(QWidget):
    """`boxes` has a check box for each method, by its name."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.boxes: dict[str, QCheckBox] = {}
        self._grid, self._plug_ins = QGridLayout(), column(gap=theme.NEAR)
        self._grid.setSpacing(theme.NEAR)
        self.add = button("Add your own…", self._ask)
        self.setLayout(column(self._grid, self._plug_ins, self.add, gap=theme.NEAR))
        state.settings_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        chosen = self._state.settings.methods
        for name in (*registry.available(), *chosen):
            if name not in self.boxes:
                self._add_box(name)
        for name, box in self.boxes.items():
            box.setChecked(name in chosen)

    def _add_box(self, name: str) -> None:
        shown = name if len(name) <= _LONGEST else f"…{name[-_LONGEST:]}"
        box = self.boxes[name] = QCheckBox(shown.replace("&", "&&"))
        set_tip(box, method.summary if (method := registry.available().get(name)) else name)
        box.clicked.connect(self._choose)
        if name in registry.METHODS:
            self._grid.addWidget(box, *divmod(self._grid.count(), 2))
        else:
            self._plug_ins.addWidget(box)

    def _choose(self) -> None:
        order = dict.fromkeys([*Settings().methods, *self.boxes])  # the quick ones first
        ticked = tuple(name for name in order if self.boxes[name].isChecked())
        if ticked or self._state.settings.comparison.model_files:
            self._state.change_settings(methods=ticked)
        self._refresh()

    def _ask(self) -> None:
        name = QLineEdit(placeholderText="package.module:Class")
        Form(
            self.window(),
            "Add your own method",
            _HOW,
            {"Class": name},
            "Add",
            lambda: partial(_tried, name.text().strip()),
            self._state.add_method,
        )


def _tried(name: str) -> str:
    """The name, once its class has been imported and made."""
    if ":" not in name:
        raise InputError("Write it as package.module:Class, with a colon before the name of the class.")
    registry.create_with(name, {})
    return name
