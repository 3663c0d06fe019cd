"""The bar that names the dataset, the features and the model, with the one Train button."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from faceprior.study.sample import SAMPLE_NOTE, sample_folder
from faceprior_gui import theme
from faceprior_gui.shell.features import short_name
from faceprior_gui.state import State
from faceprior_gui.widgets import Choice, IconButton, button, chip, column, label, row, set_tip


class TopBar(QFrame):
    def __init__(self, state: State) -> None:
        super().__init__()
        self.setObjectName("topbar")
        self.state = state
        self.dataset, self.features = label(role="strong"), label(role="strong")
        self.stale = chip(
            "Stale",
            "The settings or the data have changed since this run. Press Train to bring it up to date.",
        )
        self.unfinished = chip(
            "Unfinished", "Some methods of this run were not trained. Press Train to go on."
        )
        self.run, self.method = Choice("Run"), Choice("Model")
        self.run.changed.connect(lambda number: state.choose_run(state.runs[number]))
        self.method.changed.connect(state.choose_method)
        self.settings = IconButton("sliders-horizontal", "Settings")
        self.settings.setCheckable(True)
        self.train = button("Train", state.training_wanted.emit, "primary")
        self.train.setMinimumWidth(92)
        self._dataset_title = label("Dataset", "small", "muted")
        names = row(
            column(self._dataset_title, self.dataset, gap=0),
            column(label("Features", "small", "muted"), self.features, gap=0),
            gap=2 * theme.PAD,
        )
        margin = theme.MARGIN, theme.NEAR, theme.MARGIN, theme.NEAR
        model = self.unfinished, self.stale, self.run, label("Model", tone="muted"), self.method
        self.setLayout(row(names, None, *model, self.settings, self.train, margin=margin))
        state.changed.connect(self._refresh)
        state.settings_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        state, dataset, run = self.state, self.state.dataset, self.state.run
        name = dataset.name if dataset else "None yet"
        self.dataset.setText(self.dataset.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, 200))
        is_sample = dataset is not None and dataset.source == str(sample_folder().resolve())
        self._dataset_title.setText("Sample, with drawn sunglasses and scarves" if is_sample else "Dataset")
        set_tip(self.dataset, SAMPLE_NOTE if is_sample else dataset.source if dataset else "")
        self.features.setText(self._features())
        self.run.set_options({number: state.run_name(each) for number, each in enumerate(state.runs)})
        self.run.set_value(state.runs.index(run) if run else None)
        self.run.setVisible(len(state.runs) > 1)
        self.method.set_options(
            list(run.verifiers) if run and run.verifiers else ["none" if run else "not trained yet"]
        )
        self.method.set_value(state.method)
        self.method.setEnabled(state.verifier is not None)
        self.stale.setVisible(run is not None and state.is_stale(run))
        self.unfinished.setVisible(run is not None and not run.complete and not state.training.running)
        self.train.setEnabled(dataset is not None and not state.training.running)
        self.train.setText("Training…" if state.training.running else "Train")

    def _features(self) -> str:
        if self.state.dataset is None:
            return "None yet"
        settings = self.state.run.settings if self.state.run else self.state.resolved
        if settings.features is None:
            return "From the file"
        aligned = "as cropped" if settings.aligner == "none" else f"aligned by {settings.aligner}"
        return f"{short_name(settings.features)}, {aligned}"
