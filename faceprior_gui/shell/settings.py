"""The side panel of settings."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QFrame

from faceprior.faces.catalog import ALIGNERS, available_features
from faceprior.study.settings import Settings
from faceprior_gui import theme
from faceprior_gui.shell.features import FeatureChoice
from faceprior_gui.shell.fields import Number, field_row, meanings, named_options, view_options
from faceprior_gui.shell.methods import MethodChooser
from faceprior_gui.shell.testing import TestingSettings
from faceprior_gui.state import State
from faceprior_gui.widgets import Choice, button, column, label
from faceprior_gui.widgets.basics import scrolling

WIDTH = 304


class SettingsPanel(QFrame):
    def __init__(self, state: State) -> None:
        super().__init__()
        self.setObjectName("panel")
        self.setFixedWidth(WIDTH)
        self.state = state
        self.fields: dict[str, Any] = {}
        self.features = FeatureChoice()
        self.testing = TestingSettings(state)
        self.methods = MethodChooser(state)
        self._form = column(gap=theme.NEAR, margin=theme.PAD)
        self._add_faces()
        self._add_heading("Test")
        self._form.addWidget(self.testing)
        self._add_heading("Methods")
        self._form.addWidget(self.methods)
        self._add_models()
        self.put_back = button("", lambda: state.change_settings(left_out=()))
        self._form.addSpacing(theme.GAP)
        self._form.addWidget(self.put_back)
        self._form.addWidget(button("Restore the defaults", self._restore))
        self._form.addStretch()
        self.setLayout(column(scrolling(self._form)))
        state.settings_changed.connect(self._refresh)
        self._refresh()

    def _add_faces(self) -> None:
        self._form.addWidget(label("Faces", "heading"))
        self.features.chosen.connect(partial(self._change, "features"))
        self._form.addLayout(field_row("Features", self.features, meanings(available_features())))
        self._add("aligner", "Aligner", Choice("Aligner", named_options(ALIGNERS)), meanings(ALIGNERS))
        self._add(
            "condition", "Views", Choice("Views"), "The column that splits a person's images into views"
        )

    def _add_models(self) -> None:
        self._add_heading("Models")
        self._add("dim", "Dimensions", Number(1, 2000), "Principal components kept")
        self._add("n_components", "Components L", Number(1, 100), "Components of the priors' mixtures")
        self._add("n_views", "Views c", Number(2, 16), "Views of a person, where no column gives them")
        self._add("latent_dim", "Latents Q", Number(1, 50), "Latent dimensions of each person's MRD")
        self._add(
            "delta", "Threshold δ", Number(0.01, 0.99, 0.01), "The least weight at which a view uses a latent"
        )
        self._add(
            "engine", "MRD engine", Choice("", named_options(["native", "gpy"])), "GPy is the slow reference"
        )
        self._add(
            "form", "BJB form", Choice("", named_options(["default", "printed"])), "Printed is the paper's"
        )
        self._add("seed", "Seed", Number(0, 2**31 - 1, optional=False), "Also chooses the people held out")

    def _add_heading(self, text: str) -> None:
        self._form.addSpacing(theme.GAP)
        self._form.addWidget(label(text, "heading"))

    def _add(self, name: str, title: str, field: Choice | Number, meaning: str) -> None:
        self.fields[name] = field
        if isinstance(field, Choice):
            field.changed.connect(partial(self._change, name))
        else:
            field.valueChanged.connect(lambda: self._change(name, field.setting()))
        self._form.addLayout(field_row(title, field, meaning))

    def _change(self, name: str, value: object) -> None:
        self.state.change_settings(**{name: value})

    def _restore(self) -> None:
        self.state.change_settings(**vars(Settings(left_out=self.state.settings.left_out)))

    def _refresh(self) -> None:
        settings, dataset = self.state.settings, self.state.dataset
        self.fields["condition"].set_options(view_options(dataset.conditions if dataset else ()))
        for name, field in self.fields.items():
            field.set_value(getattr(settings, name))
        self.features.show_features(settings.features)
        for field in (self.features, self.fields["aligner"]):
            field.setEnabled(not self.state.features_only)
        self.put_back.setText(f"Put back {len(settings.left_out):,} left out")
        self.put_back.setVisible(bool(settings.left_out))
