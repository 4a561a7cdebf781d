"""Try every kind of cure. The reproducer screens them, and only the real check proves one."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from pinprobe.diagnosis.cures import pins, switches, tensorflow
from pinprobe.diagnosis.cures.change import Change
from pinprobe.diagnosis.cures.screening import Screen
from pinprobe.diagnosis.localise import Located
from pinprobe.diagnosis.patient import Patient
from pinprobe.environments.uv import NoEnvironment
from pinprobe.execution.probe import Target
from pinprobe.model.diagnosis import Cure
from pinprobe.support.errors import Incomplete
from pinprobe.support.units import listing

AT_ONCE = 2


@dataclass(frozen=True)
class Proved:
    cure: Cure
    target: Target


@dataclass
class CureSearch:
    patient: Patient
    located: Located
    tried: list[str] = field(default_factory=list)
    """Each kind of cure, and how far it was tried."""
    _pinned: list[str] = field(default_factory=list)

    def run(self) -> list[Proved]:
        """Best first: those that keep the plugin at work, and its removal last."""
        screen = Screen(self.patient, self.located)
        singles = [*self._plugin_switches(screen), *self._tensorflow_switches(screen)]
        ladders: list[Iterable[Change]] = [
            [c] for n, c in enumerate(singles) if c not in singles[:n]
        ]
        ladders.append(self._pins())
        if self.patient.finding.kind != "wont-load":
            ladders += [self._on_cpu(), self._legacy_optimizer()]
        ladders.append(self._no_plugin())
        with ThreadPoolExecutor(AT_ONCE) as pool:
            proved = list(filter(None, pool.map(self._first_that_works, ladders)))
        none = "none, since nothing points to a dependency"
        self.tried.append(f"Pins: {listing(self._pinned, 20) or none}.")
        return sorted(proved, key=lambda each: _demerit(each.cure))

    def _plugin_switches(self, screen: Screen) -> list[Change]:
        patient = self.patient
        if not patient.pair.plugin:
            return []
        files = switches.libraries(patient.target.python, patient.lock.plugin_packages)
        names = switches.candidates(files)
        patient.say(f"trying {len(names)} possible switches from the plugin's binaries")
        screened = screen(switches.groups(names, self.located.ops, patient.pair.env))
        left = {name for change in screened.untested for name in change.env}
        self.tried.append(
            f"The plugin's switches: {len(names)} names from its binaries, in {screened.runs} runs"
            + (f"; {len(left)} are in groups that failed in some other way." if left else ".")
        )
        return screened.promising

    def _tensorflow_switches(self, screen: Screen) -> list[Change]:
        patient = self.patient
        case = self.located.fault.case if self.located.fault and self.located.script else None
        loads = patient.finding.kind != "wont-load"
        groups = {"oneDNN": [tensorflow.onednn(patient.pair.env)]}
        if loads and not (case and case.mode == "eager"):
            groups["each graph optimiser"] = tensorflow.graph_passes()
            groups["all of them"] = [tensorflow.NO_OPTIMISERS]
            groups["eager execution"] = [tensorflow.EAGERLY]
        evidence = [patient.finding.summary, patient.finding.detail, *patient.row.plugin_ops]
        # Keras turns XLA on in `compile`, which a reduced case may not call.
        uses_xla = loads and "xla" in " ".join(evidence).lower()
        if uses_xla or (loads and not (case and case.ops)):
            groups["XLA"] = [] if uses_xla else [tensorflow.NO_XLA]
        self.tried.append(f"TensorFlow's switches that could bear on it: {listing(list(groups))}.")
        return screen(list(groups.values())).promising + [tensorflow.NO_XLA] * uses_xla

    def _on_cpu(self) -> list[Change]:
        ops = [op for op in self.located.ops if not op.startswith("_")]
        if not ops or not self.patient.has_plugin or self.patient.row.device == "CPU (plugin)":
            return []
        self.tried.append(f"Running {listing(ops)} on the CPU.")
        return [tensorflow.on_cpu(ops[:count]) for count in sorted({1, len(ops)})]

    def _legacy_optimizer(self) -> list[Change]:
        row = self.patient.row
        optimizer = row.optimizers.get(self.patient.finding.workload or "")
        change = tensorflow.legacy_optimizer(optimizer, row.packages.get("keras"))
        self.tried += ["The legacy optimizer."] if change else []
        return [change] if change else []

    def _no_plugin(self) -> list[Change]:
        plugin = self.patient.pair.plugin
        if not plugin or self.patient.finding.kind == "plugin-idle":
            return []
        self.tried.append("Removing the plugin.")
        return [Change(f"As a last resort, remove {plugin.name}.", uninstall=plugin.name)]

    def _pins(self) -> Iterator[Change]:
        seen = [self.patient.lock.packages]
        try:
            for texts in pins.candidates(self.patient):
                self._pinned.append(" with ".join(texts))
                if (python := self._installed(texts, seen)) is not None:
                    yield Change(f"Install {' with '.join(texts)}.", pins=texts, python=python)
        except Incomplete as error:
            self.tried.append(f"Not every pin could be tried. {error}")

    def _installed(self, texts: list[str], seen: list[dict[str, str]]) -> Path | None:
        """None where the pin conflicts, or comes to an environment that has been tried."""
        patient = self.patient
        pair = pins.pinned(patient.pair, patient.lock, texts)
        try:
            packages = patient.bench.lock(pair).packages
            if packages in seen:
                return None
            seen.append(packages)
            patient.say(f"installing {listing(texts)}")
            return patient.bench.target(pair).python
        except NoEnvironment as error:
            if error.problem.incomplete:
                raise Incomplete(str(error)) from None
            return None

    def _first_that_works(self, changes: Iterable[Change]) -> Proved | None:
        return next(filter(None, map(self._prove, changes)), None)

    def _prove(self, change: Change) -> Proved | None:
        patient = self.patient
        target = change.applied(patient.target)
        trial = patient.trial(change, target)
        patient.say(f"{change.summary} {patient.question.check}: {trial.judged.cell.verdict}")
        if not trial.passes(patient.question):
            return None
        works = not change.uninstall and trial.plugin_works
        cure = Cure(
            summary=change.summary,
            lines=change.lines(),
            env=change.env or None,
            pin=change.pins[0] if len(change.pins) == 1 else None,
            pins=change.pins if len(change.pins) > 1 else None,
            code=change.code or None,
            uninstall=change.uninstall,
            plugin_works=works if patient.has_plugin else None,
            plugin_lost=sorted({*patient.plugin_ops} - {*trial.plugin_ops}) or None
            if works
            else None,
        )
        return Proved(cure, target)


def _demerit(cure: Cure) -> tuple[bool, bool, int]:
    return bool(cure.uninstall), cure.plugin_works is False, len(cure.plugin_lost or [])
