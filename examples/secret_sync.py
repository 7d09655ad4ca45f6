"""Commands, a tagged union and a mounted Secret, modelled on External Secrets Operator."""

from datetime import timedelta
from pathlib import Path
from typing import Annotated, Literal

import attrs

from flagkit import Flag, FlagSet, HostPort, Secret, Url


@attrs.frozen
class Vault:
    """A HashiCorp Vault server."""

    kind: Literal["vault"]
    server: Url
    """Where the server is."""


@attrs.frozen
class Aws:
    """AWS Secrets Manager."""

    kind: Literal["aws"]
    region: str = "us-east-1"
    """The region that holds the secrets."""


@attrs.frozen
class Controller:
    """Copy secrets from the stores into the cluster."""

    token: Secret
    """Logs in to the stores."""

    stores: dict[str, Vault | Aws] = attrs.Factory(dict)
    """The stores, by name."""

    refresh: Annotated[timedelta, Flag(unit="s", min="1s")] = timedelta(hours=1)
    """How often each secret is fetched again."""

    concurrent: Annotated[int | Literal["auto"], Flag(min=1)] = "auto"
    """Reconciles to run at once. `auto` is one for each store."""


@attrs.frozen
class Webhook:
    """Serve admission requests."""

    cert_dir: Annotated[Path, Flag(exists=True)]
    """The folder that has `tls.crt` and `tls.key`."""

    listen: HostPort = HostPort("", 10250)
    """The address to serve on."""


@attrs.frozen
class Args:
    """Keep a cluster's Secrets in step with outside stores."""

    metrics_addr: HostPort = HostPort("", 8080)
    """The address of the metrics endpoint."""

    command: Annotated[Controller | Webhook, Flag(command=True)] = attrs.Factory(Controller)


flags = FlagSet(Args, "secret-sync", key_style="camel")


def run_controller(controller: Controller) -> None:
    workers = len(controller.stores) if controller.concurrent == "auto" else controller.concurrent
    print(f"{workers} workers, with a token of {len(controller.token.reveal())} characters")
    for name, store in controller.stores.items():
        match store:
            case Vault(server=server):
                print(f"{name}: Vault at {server.host}, every {controller.refresh}")
            case Aws(region=region):
                print(f"{name}: AWS in {region}, every {controller.refresh}")


def main() -> None:
    match flags.parse().command:
        case Controller() as controller:
            run_controller(controller)
        case Webhook(listen=listen, cert_dir=cert_dir):
            print(f"serving on port {listen.port}, with the certificate in {cert_dir}")


if __name__ == "__main__":
    main()
