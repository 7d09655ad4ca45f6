"""Following files, as the kubelet and as editors change them."""

import os
import queue
import threading
import time
from pathlib import Path

import pytest
from support import app, load, mount, python, settings, wait_for, write

from flagkit import ConfigError, Secret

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
    ("text", "clue"), [(None, "cannot be read"), ("", "zero bytes"), ("workers: x", "integer")]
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
