"""Variables: blanks, unknown names, and Kubernetes' service links."""

from typing import Annotated

import pytest
from support import app, load, problems, settings, warnings

from flagkit import Flag, FlagSet


def links(service="APP", host="192.0.2.5", ports=(443,)):
    url = f"tcp://[{host}]" if ":" in host else f"tcp://{host}"
    env = {
        f"{service}_SERVICE_HOST": host,
        f"{service}_SERVICE_PORT": str(ports[0]),
        f"{service}_PORT": f"{url}:{ports[0]}",
    }
    for port in ports:
        stem = f"{service}_PORT_{port}_TCP"
        env |= {stem: f"{url}:{port}", f"{stem}_PROTO": "tcp", f"{stem}_PORT": str(port)}
        env |= {f"{stem}_ADDR": host, f"{service}_SERVICE_PORT_P{port}": str(port)}
    return env


@pytest.mark.parametrize("host", ["192.0.2.5", "2001:db8::5"])
def test_service_links(host):
    flags = app(port=(int, 8443))
    env = links(host=host, ports=(443, 80)) | links("APP_METRICS", host)
    loaded = load(flags, env=env)
    assert loaded.config.port == 8443
    assert warnings(loaded) == [
        "env APP_PORT: ignored, because Kubernetes set it for a Service; "
        "set enableServiceLinks: false in the pod's spec"
    ]
    loaded = load(flags, env=env | {"APP_PORT": "9000"})
    assert (loaded.config.port, loaded.warnings) == (9000, [])


def test_any_other_value_is_the_operators():
    flags = app(service_port=(int, 1), port=(str, ""))
    assert (
        load(flags, env=links(ports=(443, 80)) | {"APP_SERVICE_PORT": "80"}).config.service_port
        == 80
    )
    assert load(flags, env={"APP_PORT": "tcp://db:1"}).config.port == "tcp://db:1"


def test_a_link_can_be_asked_for_by_name():
    flags = app(api=Annotated[str, Flag(env="KUBERNETES_SERVICE_HOST")])
    assert load(flags, env=links("KUBERNETES")).config.api == "192.0.2.5"


def test_unknown_variables():
    env = {"APP_WORKRES": "2", "APP_ZZZ": "1", "APP_BLANK": "", "OTHER": "1", "APPLE": "1"}
    expected = [
        "env APP_WORKRES: unknown variable; did you mean APP_WORKERS?",
        "env APP_ZZZ: unknown variable; no setting reads it",
    ]
    cls = settings(workers=(int, 4))
    assert warnings(load(app(cls), env=env)) == expected
    assert problems(app(cls, {"unknown_env": "error"}), env=env) == expected
    assert warnings(load(app(cls, {"unknown_env": "ignore"}), env=env)) == []
    assert warnings(load(app(cls, {"env_prefix": ""}), env=env)) == []


@pytest.mark.parametrize(
    ("prefix", "variable"), [(None, "VELA_CORE_X"), ("", "X"), ("V", "V_X"), ("V_", "V_X")]
)
def test_prefix(prefix, variable):
    assert (
        FlagSet(settings(x=int), "vela-core", env_prefix=prefix).load([], {variable: "1"}).config.x
    )


def test_allow_empty():
    allowed = Flag(allow_empty=True)
    flags = app(a=(Annotated[str, allowed], "a"), b=(Annotated[list[str], allowed], ["b"]))
    config = load(flags, env={"APP_A": "", "APP_B": ""}).config
    assert (config.a, config.b) == ("", [])


@pytest.mark.parametrize("name", ["SERVICE_PORT_1", "A_SERVICE_PORT_B"])
def test_a_port_with_any_name_is_a_link(name):
    env = links() | {f"APP_SERVICE_PORT_{name}": "443"}
    assert load(app(x=(int, 0)), env=env).warnings == []
