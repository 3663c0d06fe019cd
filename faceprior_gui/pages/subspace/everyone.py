"""Everyone's roles at a glance, and how many dimensions people share."""

import numpy as np
import pyqtgraph as pg

from faceprior.diagnostics.findings import short
from faceprior.diagnostics.model import ModelDiagnostics
from faceprior.models.mrd.segmentation import DELTA, Role
from faceprior.models.mrd.subspaces import Subspaces
from faceprior_gui import theme
from faceprior_gui.pages.inside.marks import whiskers
from faceprior_gui.pages.inside.sections import Section
from faceprior_gui.pages.inside.shelf import ShelfCard, why_no_faces
from faceprior_gui.pages.subspace.view_model import SubspaceViewModel
from faceprior_gui.pages.subspace.weights import add_role_keys, delta_slider
from faceprior_gui.plots import PlotCard, pen
from faceprior_gui.widgets import FaceView, Segmented, button, column, row

MAX_NAMES, MAX_RULED = 16, 90  # people
SIDE = 60


class EveryoneSection(Section[SubspaceViewModel]):
    shows_two_runs = True

    def build(self) -> None:
        hint = "Each row is a person, with those who share the most on top. Click a row to select them."
        self.map = PlotCard("Everyone", hint, "Latent dimension", "Person")
        self.mode, self.delta = Segmented(["Roles", "ARD weights"]), delta_slider(self.vm.set_delta)
        self.map.add_tool(self.delta)
        self.map.add_tool(self.mode)
        self.map.plot.box.invertY()
        self.map.plot.clicked.connect(self._pick)
        self.spread = PlotCard("Dimensions in common", "", "Shared dimensions, Qₛ", "People")
        self.spread.plot.x_axis.whole = self.spread.plot.y_axis.whole = True
        self.photos = ShelfCard("", "", self._photo, SIDE)
        self.photos.add_tool(button("Look inside", lambda: self.vm.open_section("One person"), "quiet"))
        self.vm.watch(self.mode.changed, self.photos.shelf.resized)
        self.setLayout(row((self.map, 11), (column((self.spread, 5), (self.photos, 2)), 9)))

    def refresh(self) -> None:
        model, subspaces = self.vm.population.model, self.vm.population.subspaces
        self.delta.set_value(self.vm.delta)
        self._draw_map(model, subspaces)
        self._draw_spread(model, subspaces)
        self._show_photos(model, subspaces)
        self.vm.say_of_people(self.vm.population.finding(self.vm.delta))

    def _draw_map(self, model: ModelDiagnostics, subspaces: Subspaces) -> None:
        plot, least = self.map.plot, subspaces.least_relevance()
        order = np.argsort(-least.sum(axis=1), kind="stable")
        self._people = subspaces.people[order]
        roles, (count, dimensions) = subspaces.roles(self.vm.delta)[order], least.shape
        plot.erase()
        if self.mode.value == "Roles":
            cells = plot.heatmap(roles, levels=(0, len(Role) - 1), colours=tuple(role.label for role in Role))
            cells.setLookupTable(np.array([theme.colour(role.label).getRgb() for role in Role], np.uint8))
            add_role_keys(plot)
        else:
            cells = plot.heatmap(least[order], "Smallest ARD weight over the views", levels=(0, 1))
        names = model.verifier.people[self._people]
        plot.record(
            model.method,
            cells,
            person=np.repeat(names, dimensions),
            dimension=np.tile(np.arange(dimensions) + 1, count),
            role=np.array([role.label for role in Role])[roles],
            smallest_weight=least[order],
        )
        self._rule(count, dimensions)
        place = self._people.tolist().index(self.vm.person)
        frame = pg.BarGraphItem(
            x0=-0.5, width=dimensions, y=[place], height=1, brush=pg.mkBrush(None), pen=pen("text")
        )
        plot.as_cursor(plot.add(frame))
        step = -(-count // MAX_NAMES)
        named = {at: short(names[at]) for at in range(place % step, count, step)}
        plot.set_ticks([str(q + 1) for q in range(dimensions)], named)
        plot.y_axis.setGrid(False)
        plot.set_range((-0.5, dimensions - 0.5), (-0.5, count - 0.5), padding=0.005)

    def _rule(self, count: int, dimensions: int) -> None:
        """Gaps between the cells."""
        gaps = [((q, 0), (q, count)) for q in range(1, dimensions)]
        gaps += [((0, at), (dimensions, at)) for at in range(1, count) if count <= MAX_RULED]
        starts, ends = np.reshape(gaps, (-1, 2, 2)).transpose(1, 0, 2) - 0.5
        whiskers(self.map.plot, starts, ends, "surface", 1.5)

    def _draw_spread(self, model: ModelDiagnostics, subspaces: Subspaces) -> None:
        plot, counts = self.spread.plot, subspaces.shared_counts(self.vm.delta)
        other = self.vm.other_model(model.method) if model.run else None
        plot.erase()
        series = [(counts, "shared", "This run" if other else "")]
        if other and other.run and other.record.subspaces:
            delta = DELTA if other.run.settings.delta is None else other.run.settings.delta
            series.append(
                (other.record.subspaces.shared_counts(delta), "faint", self.vm.earlier(model.method))
            )
        size, width = subspaces.parameters["weights"].shape[1], 0.72 / len(series)
        for number, (values, colour, name) in enumerate(series):
            people = np.bincount(values, minlength=size + 1)
            places = np.arange(len(people))
            bars = plot.bars(places + (number + 0.5) * width - 0.36, people, colour, name, width=width)
            plot.record(name or model.method, bars, shared_dimensions=places, people=people)
        plot.box.setLimits(yMin=0)
        plot.line(x=np.median(counts), colour="text", name="Median")
        left_out = [f"{len(people):,} have no MRD. {reason}" for reason, people in subspaces.left_out.items()]
        reading = f"The published prior keeps the median. The paper's minimum is {counts.min()}."
        self.spread.set_text(hint=" ".join([reading, *left_out[:2]]))

    def _show_photos(self, model: ModelDiagnostics, subspaces: Subspaces) -> None:
        member = subspaces.of(self.vm.person)
        assert member is not None
        rows = model.dataset_rows(np.unique(member.layout.rows))
        views, depth = member.layout.rows.shape
        self.photos.set_text(f"{short(model.name(member.layout.person))}: {views} views of {depth} rows")
        self.photos.say(why_no_faces(self.state, from_file=rows is None))
        if rows is not None:
            rows = rows[:: -(-len(rows) // self.photos.shelf.capacity)]
            for picture, each in zip(self.photos.shelf.hold(len(rows)), rows, strict=True):
                picture.set_rows(each)
                picture.set_marked(each == self.state.selection.row)

    def _photo(self, place: int) -> FaceView:
        view = FaceView(self.state.thumbnails, SIDE)
        view.clicked.connect(lambda: self.state.selection.select_row(view.rows[0]))
        return view

    def _pick(self, x: float, y: float) -> None:
        self.vm.choose_person(self._people[np.clip(round(y), 0, len(self._people) - 1)])
