"""Every code of a finding, a gap, a known difference or an upgrade's answer, with its sentence.

Programs depend on the codes, so none is renamed or given another meaning. `sentences.fill` has the
templates' rules, and docs/reference/codes.md says what to do about each code.
"""

from typing import Any

from pinprobe.model.base import Kind
from pinprobe.model.report import Coverage, Finding, KnownDifference, Upgrade, UpgradeAnswer
from pinprobe.model.sentences import fill
from pinprobe.worker.protocol import Gap

_AT_STEP = "in {phase}< at step {step}>"
_AT = "<{file}:{line}: >"
_CALLER = "<, called from line {caller}>"
_AT_BATCH = "At batch size {batch_size}, the loss"
_OP = "{phase}< ({mode} mode, {direction}, {dtype}, {shapes})>"
_REPLICAS = "On {count} {devices} replicas at a global batch of {batch_size}, {tensor}"
_NO_SETTING = ": a fault, not a setting."
_SLOWER = (
    "{phase} takes {ratio:.2f} times as long as {who} ({low:.2f} to {high:.2f}; "
    "{seconds:duration} a step){cause}."
)
_CAPS = " This release needs older packages than pip chose: add extra = [{caps}]."

FINDINGS: dict[str, tuple[Kind, str]] = {
    # Any check
    "install-fails": ("wont-install", "{message}"),
    "import-fails": ("wont-load", "The import fails: {error}."),
    "link-fails": ("wont-load", "{message}"),
    "dies": ("crashes", f"It dies {_AT_STEP}: {{error}}."),
    "stalls": ("hangs", f"It stops making progress {_AT_STEP}: {{error}}."),
    "memory-runs-away": ("leaks", f"Memory runs away {_AT_STEP}: {{error}}."),
    "script-dies": ("crashes", f"{{place}}{_CALLER}: {{error}}."),
    "script-stalls": ("hangs", f"{{place}}{_CALLER}, stops making progress: {{error}}."),
    "plugin-does-nothing": (
        "plugin-idle",
        "{plugin} is installed, but did none of the work< in {places:list}>. It may need a "
        "variable set in the pair's env, or have no kernels for this device.",
    ),
    # numerics and script
    "value-differs": ("diverges", "{where}{what}."),
    "call-fails": ("crashes", "{what}: {error}."),
    # What a script leaves
    "exits-early": ("diverges", _AT + "the script exits at this line, but not {who}."),
    "witness-exits-early": (
        "diverges",
        _AT + "the script goes on past this line, and exits {who}.",
    ),
    "exception-caught": (
        "diverges",
        _AT + "it raises an exception that line {caught_at} handles, and none {who}: {error}.",
    ),
    "other-lines-run": (
        "diverges",
        _AT + "the script takes another path: <line {here} runs here, and not {who}>"
        "<line {there} runs {who}, and not here>.",
    ),
    "text-differs": ("diverges", _AT + "<line {row} of >its output is {ours}, and {theirs} {who}."),
    "file-differs": (
        "diverges",
        _AT + "<row {row} of ><`{key}` in >{name} is {ours}, and {theirs} {who}.",
    ),
    "array-differs": ("diverges", _AT + "in {name}, {what}."),
    "keys-differ": (
        "diverges",
        _AT + "{name} has other keys than {who}<. It lacks {lost:list}><. It gains {new:list}>.",
    ),
    "file-not-written": ("diverges", _AT + "{name} is {verb} {who}, and not here."),
    "file-added": ("diverges", _AT + "{name} is {verb} here, and not {who}."),
    # tests
    "test-fails": ("crashes", "{phase} fails, and passes {who}: {error}."),
    # convergence
    "loss-not-finite": ("diverges", f"{_AT_BATCH} is NaN or infinite in epoch {{epoch}}."),
    "loss-climbs": (
        "diverges",
        _AT_BATCH + " <falls to {best:.3g} in epoch {best_epoch} and then >"
        "<starts at {first:.3g} and >climbs to {last:.3g} by epoch {epoch}.",
    ),
    "loss-stuck": (
        "diverges",
        _AT_BATCH + " never learns: it stays at {ours:.3g}, against {theirs:.3g} {who}.",
    ),
    "loss-behind": ("diverges", _AT_BATCH + " ends at {ours:.3g}, against {theirs:.3g} {who}."),
    "loss-differs": (
        "diverges",
        _AT_BATCH + " is {ours:.3g} in epoch {epoch}, and {theirs:.3g} {who}, from the same start.",
    ),
    "loss-never-falls": ("diverges", _AT_BATCH + " never falls from {first:.3g} in {steps} steps."),
    # ops
    "op-differs": (
        "wrong-op",
        _OP + " differs from {who} by {error:percent}, where {allowed:percent} is allowed.",
    ),
    "op-not-finite": ("wrong-op", _OP + " gave NaN, infinity or the wrong shape."),
    "op-raises": ("wrong-op", _OP + " raised {error}."),
    "op-overwrites": ("wrong-op", _OP + " overwrote a tensor that it was given."),
    "op-distribution": (
        "wrong-op",
        _OP + " is {error:.2g} away from its distribution, where {allowed:g} is allowed.",
    ),
    "op-repeats": (
        "wrong-op",
        _OP + " repeats its draws when it should not, or does not when it should.",
    ),
    "op-correlates": (
        "wrong-op",
        _OP + " draws numbers that correlate by {error:.2g} from call to call, where {allowed:g} "
        "is allowed.",
    ),
    "op-dies": ("wrong-op", _OP + " crashed: {error}."),
    "op-stalls": ("wrong-op", _OP + " hung: {error}."),
    # speed, memory and replicas
    "slower-than-baseline": ("regresses", _SLOWER),
    "slower-than-control": ("slower-than-cpu", _SLOWER),
    "memory-grows": (
        "leaks",
        "Memory grows by {rate:size} a step in {phase}, {where}< and {python:size} of it in "
        "Python's objects>, which would fill this machine in {seconds:duration}"
        "<; {flat} no growth was seen><; {who} it grows by {theirs:size}>.",
    ),
    "replicas-differ": (
        "replica-mismatch",
        _REPLICAS + "< is {ours:.4g}, against {theirs:.4g} on one device>"
        "< differs from one device's by {error:.0%}>" + _NO_SETTING,
    ),
    "replicas-not-finite": (
        "replica-mismatch",
        _REPLICAS + " is NaN or infinite, unlike on one device" + _NO_SETTING,
    ),
}

OPEN_GAPS: dict[str, str] = {
    # tests
    "no-test-passes": "The tests didn't run to their end with any of them passing {who}.",
    "tests-not-run": "These tests pass {who}, and were skipped or not found here: {names:list}.",
    # Any check
    "unfinished": "The run ended before this was done. Finish it with --resume.",
    "out-of-time": "Unfinished: {message}.",
    "unusable": "{message}",
    "fails-only-when-watched": (
        "The script runs to its end by itself, but failed as pinprobe shortened and watched it "
        "({error}), so the rest of it was not compared."
    ),
    "write-refused": (
        "{who} writes to {target} in a way that pinprobe can't send to its scratch folder, so that "
        "was refused. Use a relative path in the code, or give --allow-write {folder}."
    ),
    "send-refused": (
        "{who} connects to {target}< to send a {detail}>, and pinprobe allows only downloads from "
        "Python. --allow-network lets it, once in each of several runs."
    ),
    "download-failed": (
        "{who} downloads from {target}, which failed: {detail}. With --allow-network it connects "
        "by itself."
    ),
    "not-contained": (
        "{who} uses {target}, which this system has no way to contain. To run it with no "
        "protection, give {detail}."
    ),
    "module-missing": (
        "The workload needs {module}. Add {package} to the project's requirements, or "
        'extra = ["{package}"] to the pair.'
    ),
    "file-missing": "The workload can't reach its files: {message}",
    "fails-everywhere": (
        "{workload} fails in every environment, so the fault may be its own: "
        "<{file}:{line}: >{error}."
    ),
    "fails-alone": (
        "{workload} fails, with no other pair to show whose fault that is: "
        "<{file}:{line}: >{error}."
    ),
    "only-witness-stopped": (
        "The {witness} stopped early<, at {file}:{line}>, so the rest was compared with nothing: "
        "{error}."
    ),
    "plugin-not-hidden": (
        "It could not be run without the plugin, for comparison. Does the workload load it?"
    ),
    "baseline-changed": (
        "It differed from its baseline, but the baseline is no longer {baseline} as it was run. "
        "Run it again."
    ),
    "nothing-measured": "Nothing was measured.",
    "unknown-check": "This release of pinprobe has no such check.",
    "older-gap": "{text}",
    # numerics and script
    "compared-by-range": "The {witness} could be compared only by range: {why}.",
    "not-exact": "It could not be compared exactly.< {why}>",
    "later-draws-differ": (
        "The draws of {names:list} can't be made equal, so no later result can be."
    ),
    "patch-missing": "This release has no `{target}`, without which pinprobe can't {purpose}.",
    "hook-failed": "pinprobe could not follow {where}: {error}",
    "no-step-seen": _AT
    + "`{call}` took no step in the script's own process, so none was compared.",
    "lines-on-one-side": "Run only here or only {who}, and so not compared: {places:list}.",
    "witness-not-followed": "The {witness} could not be followed to the end. {why}",
    # What a script leaves
    "child-process": (
        _AT + "it starts a process< (`{command}`)> that may train a model, which wasn't followed. "
        "Only a new NaN or a lost file would show."
    ),
    "not-read": _AT + "{name} could not be compared, since {why}.",
    "all-output-varies": (
        "Most of what it prints and writes differs between two runs {who} too, at {places:list}."
    ),
    # The other checks
    "no-training": "It trained at no batch size of the sweep.",
    "op-not-measured": "The op test {name} could not be measured: {error}",
    "op-not-confirmed": (
        "Nothing could confirm {names:list}: there was no result without the plugin."
    ),
    "few-ops-ran": "Only {ran} of {count} op tests could run.",
    "nothing-timed": "Nothing could be timed beside it.",
    "no-step-watched": "No training or prediction step could be watched.",
    "size-unknown": "The system didn't give the process's size, so a leak could be missed.",
    "replicas-not-trained": "It didn't train on both one device and several.",
    "replicas-by-range": "Some draws could not be made equal, so only ranges were compared.",
}
"""Some of the work or its results went unseen. Each forbids `ok` and `safe`."""

LIMITS: dict[str, str] = {
    "allowed-writes-not-compared": "What it wrote in {paths:list} was not compared.",
    "crash-not-confirmed": (
        "A plain run did not get as far in {seconds:duration}, so the crash was seen only in the "
        "shortened run."
    ),
    "connection-left-out": (
        "{who} could not reach {target}< ({detail})>, and went on. --allow-network lets it connect."
    ),
    # tests
    "tests-fail-anyway": "These tests fail, and no other environment passes them: {names:list}.",
    "tests-vary": "These tests failed once, and passed in a second run: {names:list}.",
    # Any check
    "recording-is-compact": (
        "A recording keeps fewer elements of later steps, and a larger model's steps in part, so "
        "the model trained less than in a local comparison.< These were made alike on both sides, "
        "since others had to be: {names:list}.>"
    ),
    "no-baseline": "Not compared with the baseline: {why}.",
    "witness-stopped": "The {witness} stopped early: {error}.",
    "stopped-once": "It stopped once in {phase} ({error}), but not in a fresh process.",
    "first-fit-only": (
        "{file} was run only as far as its first fit, at line {line}. That fit's callbacks and all "
        "that follows it are unchecked: add --whole to check them."
    ),
    "call-refused": "The model refuses {call}: {error}",
    "layer-turned-off": (
        "{name} makes other images from the same draws in {ours} than in {theirs}, so it was "
        "turned off in both."
    ),
    "older-limit": "{text}",
    # numerics and script
    "draws-differ": "The draws of {names:list} can't be made equal.",
    "draws-not-watched": (
        "The draws at {places:list} were made equal, but the real ones couldn't be watched, so "
        "a fault in their pattern can be missed."
    ),
    "sampled": (
        "Large arrays were compared by a sample and by each column's totals, so a few wrong "
        "elements can be missed."
    ),
    "sensitive": "Too sensitive to rounding to be compared: {names}.",
    "witness-is-wrong": (
        "The {witness} itself disagrees with the float64 reference, so it wasn't used."
    ),
    "only-finite": "{what} was only checked to {rule}: {why}.",
    "calls-left-out": "Left out, since the model refuses them: {names:list}.",
    "nan-everywhere": "At {file}:{line} it gives NaN in every environment.",
    "varies": (
        "At {places:list}, much differs between two runs {who} too, and so was not compared: "
        "{names:list}."
    ),
    # What a script leaves
    "branches-on-setup": _AT + "it asks about its {about}, and takes another branch {who}.",
    "output-varies": (
        "What it prints or writes at {places:list} changes by chance, and was only checked for NaN."
    ),
    "file-by-name": _AT + "{name} was compared only by its name, since {why}.",
    "workers-output": _AT + "what its worker processes print was not compared.",
    "text-left-out": (
        "Times, paths, versions or names of devices differ at {places:list}, and were left out."
    ),
    "prints-not-compared": (
        "What it prints at {places:list} was not compared, since a release runs that code as "
        "often as it likes."
    ),
    "logs-not-compared": "The logs for TensorBoard or a tracker were not compared: {names:list}.",
    # The other checks
    "short-training": (
        "It trained for too short a time to show a late divergence. --profile full trains for "
        "longer."
    ),
    "replicas-same-examples": (
        "The model may work per batch, so each replica got the same examples. A fault that "
        "ignores some replicas can be missed."
    ),
    "one-batch-size": "The data can't be batched anew, so it trained at {size} only.",
    "loss-compared-roughly": (
        _AT_BATCH + " was compared with the {witness} only roughly, since the random draws were "
        "not the same."
    ),
    "loss-compared-at-first": (
        _AT_BATCH + " was compared with the {witness} only at first, since rounding alone soon "
        "changes it too much."
    ),
    "ops-unsupported": "These op tests can't run here: {names:list}.",
    "type-left-out": "{types:list} was left out of the later op tests, as {count} had died in it.",
    "fewer-op-cases": (
        "With no plugin or GPU, the op tests left out the half types, and on JAX also eager mode "
        "and large shapes. To run them, add --check ops."
    ),
    "ops-without-reference": (
        "Some op tests have no reference and ran on the CPU, so their results were only checked "
        "to be finite, and alike in eager and graph mode: {names:list}."
    ),
    "noisy-timing": "The timing was too noisy to decide {names:list}.",
    "split-cpu-fails": (
        "It trains on one device, but failed ({error}) when pinprobe split the CPU into several. "
        "That set-up may be the cause, so it is not a finding."
    ),
}
"""The price of the method, or of what was asked for. Each is stated, and changes no verdict."""

KNOWN_DIFFERENCES: dict[str, str] = {
    "repeated-rows": (
        "A real difference, and no fault: where a batch of {workload} uses an embedding row more "
        "than once, this pair's optimizer {ours}, and {who} it {theirs}. <{more} >Your own runs "
        "will train to other numbers. The comparison was made with dense gradients on both."
    ),
    "average-start": (
        "A real difference, and no fault: with `use_ema`, this pair's optimizer starts its average "
        "from {ours}, and {who} from {theirs}. Short runs will end with other weights. The "
        "comparison was made with the same start on both."
    ),
    "baseline-loses-weights": (
        "{file}:{line}, `{call}`: {who} it doesn't bring back the weights that line {earlier} "
        "saved. Here it does."
    ),
    "baseline-changes-on-reload": (
        "{file}:{line}, `{call}`: {who} the loaded model gives other results than it did at line "
        "{earlier}, before it was saved. Here they are the same."
    ),
    "baseline-gives-nan": "{file}:{line}, `{call}`: it gives NaN {who}, and numbers here.",
    "baseline-is-wrong": (
        "In {phase} {who}, `{tensor}` disagrees with the float64 reference. Here it agrees."
    ),
    "exception-gone": (
        _AT + "it no longer raises the exception that line {caught_at} handles {who}: {error}."
    ),
}
"""The results differ from a witness's, and the pair is not at fault."""

_UNKNOWN = "It isn't known whether this upgrade is safe"
ANSWERS: dict[str, tuple[UpgradeAnswer, str]] = {
    "same-results": ("safe", "Safe to upgrade: the results are the same as today's."),
    "same-but-slower": ("slower", "The results are the same as today's, but it is slower."),
    "results-change": ("differs", "Your results will change, though the upgrade isn't at fault."),
    "new-fault": ("unsafe", "Not safe to upgrade."),
    "saved-model-differs": ("unsafe", "Not safe to upgrade: today's {file} predicts otherwise."),
    "same-fault": ("unknown", _UNKNOWN + ": today's packages have the same fault."),
    "today-fails": ("unknown", _UNKNOWN + ": today's packages fail. {why}"),
    "open-gap": (
        "unknown",
        _UNKNOWN + ". <No difference up to line {line}. >"
        "<No difference in {agreed:list}, but {check} is undecided. >{why}",
    ),
    "not-compared": ("unknown", _UNKNOWN + ". {why}"),
    "checks-to-come": ("unknown", "No difference from today so far. Not yet done: {checks:list}."),
}
FOR_A_RECORDING = {
    "Safe to upgrade: the": "It matches: the",
    "Not safe to upgrade": "It doesn't match",
    "this upgrade is safe": "it matches",
    "Your results will change, though the upgrade": "The results differ, though this environment",
    "today's packages": "the recorded packages",
    "today's": "the recording's",
    "from today": "from the recording",
}
"""The words of an answer that change where it is against a recording."""


def upgrade(
    code: str, against: str, found: Finding | None, is_recorded: bool = False, **fields: Any
) -> Upgrade:
    answer, template = ANSWERS[code]
    for words, others in FOR_A_RECORDING.items() if is_recorded else ():
        template = template.replace(words, others)
    summary = fill(template, fields)
    return Upgrade(against=against, answer=answer, code=code, summary=summary, finding=found)


def finding(code: str, **fields: Any) -> Finding:
    """Return a finding with its sentence. What `Finding` has no attribute for goes in `fields`."""
    kind, template = FINDINGS[code]
    own = {name: value for name, value in fields.items() if name in Finding.model_fields}
    rest = {name: value for name, value in fields.items() if name not in own and value is not None}
    return Finding(kind=kind, code=code, summary=fill(template, fields), fields=rest, **own)


def add_caps(found: Finding, caps: list[str]) -> None:
    """Add to a finding that its release is known to need these caps."""
    found.fields["caps"] = caps
    found.summary += fill(_CAPS, {"caps": ", ".join(f'"{cap}"' for cap in caps)})


def known_difference(code: str, **fields: Any) -> KnownDifference:
    own = {name: value for name, value in fields.items() if name in KnownDifference.model_fields}
    return KnownDifference(code=code, summary=fill(KNOWN_DIFFERENCES[code], fields), **own)


def is_open(gap: Gap) -> bool:
    """Return whether the gap forbids `ok`. One with a later release's code does."""
    return gap.code not in LIMITS


def sentence(gap: Gap) -> str:
    template = OPEN_GAPS.get(gap.code) or LIMITS.get(gap.code)
    if template is None:
        return f"A later release of pinprobe recorded the gap `{gap.code}`."
    return fill(template, {"file": gap.file, "line": gap.line, **gap.fields})


def coverage(gap: Gap) -> Coverage:
    return Coverage(code=gap.code, open=is_open(gap), file=gap.file, line=gap.line)
