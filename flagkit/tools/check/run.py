"""`flagkit check`: gathers the findings for each container or resource, and prints them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from flagkit.base.terminal import write_output
from flagkit.model import Program
from flagkit.tools.check.command import names_of
from flagkit.tools.check.containers import Chooser
from flagkit.tools.check.findings import Result, Skipped, Subject
from flagkit.tools.check.loading import ContainerLoader
from flagkit.tools.check.manifests import Manifests
from flagkit.tools.check.options import CheckOptions
from flagkit.tools.check.printing import as_json, as_text
from flagkit.tools.check.resources import check_resource, find_resources
from flagkit.tools.target import CommandError, load_target, prints_to_stderr


def run_check(target: str, paths: Sequence[str], options: CheckOptions) -> int:
    """Print the findings, and return the exit code."""
    program = load_target(target)
    if program.options.resource:
        pending = _check_resources(program, paths, options)
    else:
        pending = _check_containers(program, target, paths, options)

    results: list[Result] = []
    if options.format == "json":
        with prints_to_stderr():  # The program's validators may print.
            results += pending
        write_output(as_json(results))
    else:
        # Each is printed as it comes, so that it is seen even if a later one cannot be checked.
        for result in pending:
            write_output(as_text(result, options.has_colour))
            results.append(result)
    return 1 if any(result.fails(options.strict) for result in results) else 0


def _check_containers(
    program: Program, target: str, paths: Sequence[str], options: CheckOptions
) -> Iterator[Result]:
    manifests = Manifests(paths)
    names = names_of(program, target)
    chooser = Chooser(program, names, manifests.containers)
    chosen = chooser.choose(options.workloads, options.containers)
    loader = ContainerLoader(program, names, manifests, options)
    for container in chosen:
        yield loader.check(container)

    # A user who has named the containers has already said that the others are not the program.
    is_answered = bool(options.workloads or options.containers)
    images = {container.image for container in chosen}
    checked = set(chosen)
    for container in manifests.containers:
        if container in checked:
            continue
        doubt = None
        if not is_answered and chooser.looks_like_ours(container, images):
            doubt = f"it has the image of {program.options.prog} and only its flags"
        yield Skipped(Subject.of_container(container), chooser.option_for(container), doubt)


def _check_resources(
    program: Program, paths: Sequence[str], options: CheckOptions
) -> Iterator[Result]:
    if options.workloads or options.containers:
        raise CommandError("--workload and --container are for a FlagSet, and this is a Resource")
    for document in find_resources(program, paths):
        yield check_resource(program, document)
