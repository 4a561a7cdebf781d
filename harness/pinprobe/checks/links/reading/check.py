"""The link check of one pair."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from packaging.version import InvalidVersion, Version

from pinprobe.checks.links.reading.match import match, runtime_of
from pinprobe.checks.links.reading.trees import InstalledTree, WheelTree
from pinprobe.environments.index.archive import Archive, archive_at
from pinprobe.environments.index.limits import Unreadable
from pinprobe.environments.index.listing import find_wheel
from pinprobe.model.base import Platform
from pinprobe.model.links import Distribution, LinkReport
from pinprobe.support.errors import Incomplete, PinprobeError
from pinprobe.support.privacy import redact


def check_links(
    tensorflow: Sequence[Distribution],
    plugin: Sequence[Distribution],
    platform: Platform,
    python: str,
    find_links: Sequence[Path] = (),
    site_packages: Path | None = None,
) -> LinkReport:
    """Say whether the plugin's binaries load against this TensorFlow, without running either.

    Each side is the pinned distribution, then the others that may hold its libraries. With
    `site_packages`, the installed files are read in their place. Trouble with the network or a
    wheel is never raised: `loads` is None, with the reason.
    """
    if site_packages is not None:
        installed = InstalledTree(site_packages)
        return attempt(lambda: match(installed, [installed], platform))

    def trees(distributions: Sequence[Distribution]) -> Iterator[WheelTree]:
        for distribution in distributions:
            if wheel := _wheel_of(distribution, platform, python, find_links):
                yield stack.enter_context(closing(WheelTree(wheel)))
            elif distribution is distributions[0]:
                raise Incomplete(
                    f"the index has no wheel of {distribution.name} {distribution.version} "
                    f"for Python {python} on {platform}."
                )

    def check() -> LinkReport:
        plugins = list(trees(plugin))
        holder = next(filter(runtime_of, trees(tensorflow)), None)
        if holder is None:
            return LinkReport(loads=None, reason="TensorFlow's wheels hold none of its libraries.")
        return match_wheels(holder, plugins, platform)

    with ExitStack() as stack:
        return attempt(check)


def match_wheels(
    tensorflow: WheelTree, plugin: Sequence[WheelTree], platform: Platform
) -> LinkReport:
    report = match(tensorflow, plugin, platform)
    # pip goes by a wheel's tag, but a binary may be built for a later macOS than its tag says.
    floors = [tree.archive.oldest_macos() for tree in (tensorflow, *plugin)]
    known = ["{}.{}".format(*floor) for floor in floors if floor]
    report.oldest_macos = max(
        filter(None, [report.oldest_macos, *known]), key=Version, default=None
    )
    return report


def attempt(check: Callable[[], LinkReport]) -> LinkReport:
    try:
        return check()
    except (Unreadable, PinprobeError, OSError, InvalidVersion) as error:
        retry = not isinstance(error, Unreadable)
        return LinkReport(loads=None, reason=redact(str(error)), incomplete=retry)


def _wheel_of(
    distribution: Distribution, platform: Platform, python: str, find_links: Sequence[Path]
) -> Archive | None:
    if distribution.wheel is None:
        return find_wheel(distribution.name, distribution.version, platform, python, find_links)
    wheel = archive_at(distribution.wheel)
    if wheel is None or not wheel.tags:
        raise Unreadable(f"{distribution.wheel} isn't a wheel.")
    return wheel
