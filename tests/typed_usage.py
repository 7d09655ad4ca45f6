"""A user's code, which CI checks with mypy and pyright. An ignore that is not needed fails too."""

# pyright: reportUnnecessaryTypeIgnoreComment=true

from typing import Annotated, Any

import attrs
from typing_extensions import assert_type

from flagkit import Change, FeatureGates, Flag, FlagSet, Gate, Loaded, Quantity, Resource


class Gates(FeatureGates):
    Fast = Gate("alpha", default=False)


@attrs.frozen
class Args:
    limit: Annotated[int, Flag("Help.", min=0)] = 50
    wrong: Annotated[int, Flag()] = "50"  # type: ignore[assignment]
    memory: Quantity = Quantity.parse("1Gi")
    gates: Gates = Gates()


def on_change(change: Change[Loaded[Args]]) -> None:
    assert_type(change.new.config, Args)


flags = FlagSet(Args, "app")
assert_type(flags.parse(), Args)
assert_type(flags.parse().gates.Fast, bool)
assert_type(flags.parse().memory * 2, Quantity)
assert_type(flags.parse_detailed(), Loaded[Args])
with flags.load().watch(on_change) as watcher:
    assert_type(watcher.current.config.limit, int)
flags.docs("pdf")  # type: ignore[arg-type]


@attrs.frozen
class Serve:
    port: int = 8080


@attrs.frozen
class Webhook:
    cert: str


@attrs.frozen
class WithCommands:
    command: Annotated[Serve | Annotated[Webhook, Flag(name="hook")], Flag(command=True)] = Serve()


match FlagSet(WithCommands, "app").parse().command:
    case Webhook(cert=cert):
        assert_type(cert, str)
    case other:
        assert_type(other, Serve)


webhooks = Resource(Webhook, "example.com/v1", "Webhook")
assert_type(webhooks.read({"cert": "a"}), Webhook)

served = Resource(Webhook, "example.com/v1", "Webhook", status=Serve)
assert_type(served.read_status(None), Serve)
assert_type(served.status_patch(Serve(), {}), dict[str, Any])
served.status_patch(Webhook("a"), {})  # type: ignore[arg-type]
free = Resource(Webhook, "example.com/v1", "Webhook", status=dict[str, Any])
assert_type(free.read_status({}), dict[str, Any])

# An annotation may leave the status out.
by_spec: list[Resource[Webhook]] = [webhooks, served, free]
by_both: Resource[Webhook, Serve] = served
