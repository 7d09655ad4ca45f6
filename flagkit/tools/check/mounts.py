"""A container's files, as far as its ConfigMap, Secret and projected volumes show them."""

from __future__ import annotations

import errno
import posixpath

import attrs

from flagkit.base.disk import Content, Disk, PrivateBytes, Unseen
from flagkit.base.text import quote
from flagkit.sources import Unknown
from flagkit.tools.check.admission import CANNOT_START
from flagkit.tools.check.documents import Part
from flagkit.tools.check.kubelet import Kubelet
from flagkit.tools.check.manifests import OUTSIDE
from flagkit.tools.check.paths import below, normal
from flagkit.tools.check.workloads import sources_of, store_name


@attrs.define
class _Volume:
    files: dict[str, bytes | None] = attrs.Factory(dict)  # None is content that is not known.
    is_open: bool = False  # It may hold other files too.
    is_opaque: bool = False  # Nothing is known of it, so a path in it may be a file or a folder.


@attrs.frozen
class _Place:
    """A path inside a volume."""

    volume: _Volume
    path: str


class Mounts(Disk):
    """The container's disk. It never touches the machine that it runs on."""

    def __init__(self, kubelet: Kubelet) -> None:
        super().__init__(kubelet.env.get("HOME"))
        self.kubelet = kubelet
        self.assumed_absent: list[str] = []
        self._mounts: dict[str, _Place] = {}  # What each mountPath shows.
        container = kubelet.container
        volumes = {volume["name"].text: volume for volume in container.workload.pod["volumes"]}
        for mount in container.spec["volumeMounts"]:
            name = mount["name"].text
            sub_path = kubelet.sub_path(mount)
            # A StatefulSet's claims are mounted without being among the pod's volumes.
            if name in volumes and not isinstance(sub_path, Unknown):
                volume = self._volume(volumes[name])
            else:
                volume = _Volume(is_open=True, is_opaque=True)
            self._mounts[normal(mount["mountPath"].text)] = _Place(volume, sub_path)

    def _volume(self, spec: Part) -> _Volume:
        volume = _Volume()
        for source in sources_of(spec):
            if source["configMap"]:
                self._project("ConfigMap", source["configMap"], volume)
            elif source["secret"]:
                self._project("Secret", source["secret"], volume)
            elif token := source["serviceAccountToken"]:
                volume.files[normal(token["path"].text)] = None
            elif downward := source["downwardAPI"]:
                volume.files |= {normal(item["path"].text): None for item in downward["items"]}
            else:  # It may be an emptyDir, which an init container can fill.
                volume.is_open = volume.is_opaque = True
        return volume

    def _project(self, kind: str, source: Part, volume: _Volume) -> None:
        """Add the files that a ConfigMap or a Secret gives to the volume."""
        store = self.kubelet.store(kind, store_name(source))
        data = store.data | store.binary if store else {}
        items = [(item["key"].text, item["path"].text) for item in source["items"]]
        if not items:  # Then each key gives a file of the same name.
            items = [(key, key) for key in data]
            if store is None:
                volume.is_open = True
        for key, path in items:
            if store and key not in data:
                if source["optional"].is_true:
                    continue
                self.kubelet.fail(f"{store.title} has no key {quote(key)}; {CANNOT_START}")
            content = data.get(key)
            if content is not None and kind == "Secret":
                content = PrivateBytes(content)
            volume.files[normal(path)] = content

    def expand(self, path: str) -> str:
        return super().expand(path) if self.home and path.startswith("~/") else path

    def absolute(self, path: str) -> str:
        """The result stays relative if it depends on the image's working folder or home."""
        path = self.expand(path)
        folder = "" if path.startswith("~") else self.kubelet.container.spec["workingDir"].text
        return posixpath.join(folder, path)

    def _find(self, path: str) -> _Place | None:
        """Return the volume that a path is in, and its path there. The deepest mount wins."""
        path = self.absolute(path)
        if not path.startswith("/"):
            return None
        path = normal(path)
        around = [mount_path for mount_path in self._mounts if below(path, mount_path) is not None]
        if not around:
            return None
        deepest = max(around, key=len)
        mount = self._mounts[deepest]
        return _Place(mount.volume, normal(f"{mount.path}/{below(path, deepest)}"))

    def exists(self, path: str) -> bool | Unseen:
        content = self.read(path)
        if not isinstance(content, Unseen):
            return not isinstance(content, OSError)
        # A file may be known to be there, though its content is not known. So may a mount.
        place = self._find(path)
        if place and (place.path in place.volume.files or place.path == "/"):
            return True
        if self._inside(path):
            return True
        return content

    def _inside(self, path: str) -> list[str]:
        """Return the paths of the files and mounts below a folder, relative to it."""
        inside = list(self._mounts_below(path))
        if place := self._find(path):
            for file in place.volume.files:
                if rest := below(file, place.path):
                    inside.append(rest)
        return inside

    def _mounts_below(self, path: str) -> dict[str, _Place]:
        """Return the mounts below a folder, by their paths relative to it."""
        path = self.absolute(path)
        if not path.startswith("/"):
            return {}
        mounts = {}
        for mount_path, mount in self._mounts.items():
            if rest := below(mount_path, normal(path)):
                mounts[rest] = mount
        return mounts

    def read(self, path: str, optional: bool = False) -> Content:
        place = self._find(path)
        if place and place.path in place.volume.files:
            content = place.volume.files[place.path]
            return Unseen(OUTSIDE) if content is None else content

        # It is no known file, but it may be a folder.
        names, may_hold_more = self._files_in(path)
        if place is None and optional and not names and not may_hold_more:
            self.assumed_absent.append(path)
        elif place is None or place.volume.is_open or may_hold_more:
            return Unseen(OUTSIDE, names)
        elif place.path == "/" or self._inside(path):
            return names
        return OSError(errno.ENOENT, "its volume has no such file")

    def _files_in(self, folder: str) -> tuple[list[str], bool]:
        """Return the names of a folder's known files, and whether a mount in it may be one more."""
        names = {name for name in self._inside(folder) if "/" not in name}
        may_hold_more = False
        for name, mount in self._mounts_below(folder).items():
            if _is_folder(mount):
                names.discard(name)
            elif mount.volume.is_opaque and name in names:
                names.discard(name)
                may_hold_more = True
        return sorted(names), may_hold_more


def _is_folder(mount: _Place) -> bool:
    """Say whether a mount is known to show a folder."""
    if isinstance(mount.path, Unknown):
        return False
    path = normal(mount.path)
    return path == "/" or any(below(file, path) for file in mount.volume.files)
