"""Following files, as the kubelet and as editors change them."""

import asyncio
import os
import queue
import threading
import time
import uuid
from pathlib import Path
from typing import Annotated, Any

import attrs
import pytest
from support import app, load, mount, python, settings, wait_for, write

from flagkit import ConfigError, Flag, Secret

Args = settings(workers=(int, 4), twin=(int, 4), name=(str, ""), token=(Secret | None, None))
FLAGS = app(Args)
QUICK = 0.005


class Events(queue.Queue):
    def watch(self, loaded, interval=QUICK):
        return loaded.watch(self.put, on_error=self.put, interval=interval)

    def next(self):
        return self.get(timeout=20)

    def workers(self):
        change = self.next()
        return change.old.config.workers, change.new.config.workers


@pytest.fixture
def events():
    events = Events()
    yield events
    assert list(events.queue) == []


@pytest.mark.parametrize("path", ["etc", "etc/c.yaml"])
def test_the_kubelets_swap(events, path):
    mount("etc", {"c.yaml": "workers: 0\nname: file"})
    with events.watch(load(FLAGS, f"--config={path}", env={"APP_NAME": "env"})) as watcher:
        for number in (1, 2, 3):
            mount("etc", {"c.yaml": f"workers: {number}\nname: file{number}"})
            change = events.next()
            assert (change.changed, change.new) == (["workers"], watcher.current)
            assert change.new.config == Args(workers=number, name="env")


def test_a_write_in_two_steps_is_one_change(events):
    with events.watch(load(FLAGS, files={"c.yaml": "workers: 8"}), interval=0.5):
        with open("c.yaml", "w") as file:
            time.sleep(0.6)
            file.write("workers: 9")
        assert events.workers() == (8, 9)


@pytest.mark.parametrize(
    ("text", "clue"),
    [
        (None, "cannot be read"),
        ("", "zero bytes"),
        ("\n", "blank"),
        ("\ufeff \r\n", "blank"),
        ("workers: x", "integer"),
    ],
)
def test_a_bad_edit_keeps_the_last_good_values(events, text, clue):
    with events.watch(load(FLAGS, files={"c.yaml": "workers: 8"})) as watcher:
        os.remove("c.yaml") if text is None else write("c.yaml", text)
        error = events.next()
        assert isinstance(error, ConfigError)
        assert clue in str(error)
        time.sleep(0.4)  # in which it must not be reported again
        assert watcher.current.config.workers == 8
        write("c.yaml", "workers: 9")
        assert events.workers() == (8, 9)


def test_files_that_come_and_go(events):
    flags = app(Args, {"optional_files": ["optional.yaml", "etc"]})
    with events.watch(flags.load()):
        os.mkdir("elsewhere")
        home = Path.cwd()
        os.chdir("elsewhere")
        write(home / "optional.yaml", "workers: 1")
        assert events.workers() == (4, 1)
        mount(home / "etc", {"a.yaml": "workers: 2"})
        assert events.workers() == (1, 2)
        mount(home / "etc", {"a.yaml": "workers: 2", "b.yaml": "workers: 3"})
        assert events.workers() == (2, 3)
        mount(home / "etc", {})
        assert events.workers() == (3, 1)
        os.remove(home / "optional.yaml")
        assert events.workers() == (1, 4)


def test_a_rotated_secret(events):
    mount("etc", {"pw": "first-canary"})
    loaded = load(FLAGS, "--token-file=etc/pw")
    mount("etc", {"pw": "second-canary"})  # even before the watch begins
    with events.watch(loaded):
        change = events.next()
    assert (change.changed, change.new.config.token) == (["token"], Secret("second-canary"))
    assert "canary" not in repr(change)


def test_an_edit_that_changes_no_value_calls_nobody(events):
    with events.watch(load(FLAGS, files={"c.yaml": "workers: 8"})) as watcher:
        write("c.yaml", "# moved\nworkers: 8")
        wait_for(lambda: watcher.current.origins["workers"].line == 2)


def test_a_failing_callback_is_logged_and_watching_goes_on(caplog):
    with load(FLAGS, files={"c.yaml": "workers: 0"}).watch(lambda c: 1 / 0, interval=QUICK):
        for number in (1, 2):
            write("c.yaml", f"workers: {number}")
            wait_for(lambda number=number: caplog.text.count("ZeroDivisionError") == number)


def test_the_thread_stops_and_never_holds_up_exit():
    threads = threading.active_count()
    FLAGS.load().watch(print, interval=3600).stop()
    assert threading.active_count() == threads
    code = "import attrs, flagkit; flagkit.FlagSet(attrs.make_class('A', []), 'a').load().watch(id)"
    assert python("-c", code).returncode == 0


def test_a_coroutine_is_refused():
    async def on_change(change): ...

    with pytest.raises(TypeError, match="call_soon_threadsafe"):
        FLAGS.load().watch(on_change)


def test_soak(events):
    def swap(number):
        mount("etc", {"a.yaml": f"workers: {number}", "b.json": f'{{"twin": {number}}}'})

    def read():
        while not done.wait(0.0002):
            config = watcher.current.config
            seen.add((config.workers, config.twin))

    swap(0)
    seen, done, changes = set(), threading.Event(), []
    before = threading.active_count(), len(os.listdir("/dev/fd"))
    loaded = load(FLAGS, "--config=etc")
    with loaded.watch(changes.append, on_error=events.put, interval=0.0005) as watcher:
        readers = [threading.Thread(target=read) for _ in range(3)]
        for reader in readers:
            reader.start()
        try:
            for number in range(1, 1001):
                swap(number)
                if number % 10 == 0:  # bursts, each of which must end on its last value
                    wait_for(lambda number=number: watcher.current.config.workers == number)
        finally:
            done.set()
            for reader in readers:
                reader.join()
    seen |= {(change.new.config.workers, change.new.config.twin) for change in changes}
    assert len(seen) >= 100
    assert [pair for pair in seen if pair[0] != pair[1]] == []
    assert watcher.current.config == Args(workers=1000, twin=1000)
    assert (threading.active_count(), len(os.listdir("/dev/fd"))) == before


@pytest.mark.parametrize("exception", [asyncio.CancelledError, KeyboardInterrupt, SystemExit])
def test_no_exception_from_a_callback_ends_the_watch(events, exception):
    def fail(change):
        raise exception

    with load(FLAGS, files={"c.yaml": "workers: 0"}).watch(
        fail, on_error=events.put, interval=QUICK
    ):
        for number in (1, 2):
            write("c.yaml", f"workers: {number}")
            assert isinstance(events.next(), exception)


class Plain:
    """It defines no equality."""

    def __init__(self, text):
        self.text = text

    parse = classmethod(lambda cls, text: cls(text))

    def __str__(self):
        return self.text


@pytest.mark.parametrize(
    ("hint", "before", "after", "changed"),
    [
        (dict[str, Any], "{k: 1}", "{k: true}", ["x"]),
        (dict[str, Any], "{k: [1]}", "{k: [1.0]}", ["x"]),
        (dict[str, Any], "{k: .nan}", "{k: .NaN}", []),
        (settings(a=(int | None, None)), "null", "{a: null}", ["x.a"]),
        (list[settings(a=(int, attrs.field(eq=False)))], "[{a: 1}]", "[{a: 2}]", ["x"]),
        (list[Plain], "[a]", "[b]", ["x"]),
        (list[Plain], "[a]", "['a']", []),
    ],
)
def test_what_counts_as_a_change(events, hint, before, after, changed):
    flags = app(x=(hint | None, None), n=int)
    with events.watch(load(flags, files={"c.yaml": f"x: {before}\nn: 1"})):
        write("c.yaml", f"x: {after}\nn: 2")
        assert events.next().changed == [*changed, "n"]


def test_a_factorys_result_is_kept(events):
    identity = (str, attrs.Factory(lambda: uuid.uuid4().hex))
    inner = settings("Inner", id=identity)
    flags = app(
        n=int,
        id=identity,
        section=(inner, attrs.Factory(inner)),
        items=list[inner],
        client=(Annotated[object, Flag(skip=True)], attrs.Factory(object)),
        twice=(int, attrs.Factory(lambda self: self.n * 2, takes_self=True)),
    )
    with events.watch(load(flags, files={"c.yaml": "n: 1\nitems: [{}]"})) as watcher:
        first = watcher.current.config
        write("c.yaml", "n: 2\nitems: [{}]\nid: mine")
        assert events.next().changed == ["n", "id", "twice"]
        write("c.yaml", "n: 1\nitems: [{}]")
        assert events.next().new.config == first


def test_a_new_warning_is_logged_once(events, caplog):
    flags = app(Args, {"renamed": {"threads": "workers"}})
    with events.watch(load(flags, files={"c.yaml": "workers: 0"})):
        for number in (1, 2):
            write("c.yaml", f"threads: {number}")
            assert events.workers() == (number - 1, number)
    assert caplog.messages == ["app: file c.yaml:1: threads: renamed; use workers"]


FORKS = """
import os, time, attrs, flagkit
Args = attrs.make_class("Args", {"n": attrs.field(type=int)})
loaded = flagkit.FlagSet(Args, "app").load(["--config=c.yaml"])
called = []
with loaded.watch(called.append, interval=0.005) as watcher:
    is_child = os.fork() == 0
    if is_child:
        open("c.yaml", "w").write("n: 2")
    while watcher.current.config.n != 2 or not (is_child or called):
        time.sleep(0.005)
if not is_child:
    os.wait()
print("child" if is_child else "parent", len(called))
"""


def test_a_forked_child_follows_the_files_and_gets_no_callback():
    write("c.yaml", "n: 1")
    assert python("-c", FORKS, timeout=30).stdout == "child 0\nparent 1\n"
