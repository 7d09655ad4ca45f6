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
from flagkit.tools.check.workloads import sources_of


@attrs.define
class _Volume:
    files: dict[str, bytes | None] = attrs.Factory(dict)  # None is content that is not known.
    is_open: bool = False  # It may hold other files too.
    is_opaque: bool = False  # Nothing is known of it, so a path in it may be a file or a folder.


class Mounts(Disk):
    """The container's disk. It never touches the machine that it runs on."""

    def __init__(self, kubelet: Kubelet) -> None:
        super().__init__(kubelet.env.get("HOME"))
        self.kubelet = kubelet
        self.assumed_absent: list[str] = []
        self._mounts: dict[str, tuple[_Volume, str]] = {}  # A volume and subPath, by path.
        container = kubelet.container
        volumes = {volume["name"].text: volume for volume in container.workload.pod["volumes"]}
        for mount in container.spec["volumeMounts"]:
            name = mount["name"].text
            inner = kubelet.sub_path(mount)
            # A StatefulSet's claims are mounted without being among the pod's volumes.
            is_seen = name in volumes and not isinstance(inner, Unknown)
            volume = (
                self._volume(volumes[name]) if is_seen else _Volume(is_open=True, is_opaque=True)
            )
            self._mounts[normal(mount["mountPath"].text)] = volume, inner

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
        store = self.kubelet.store(kind, source["secretName"] or source["name"])
        data = store.data | store.binary if store else {}
        items = [(item["key"].text, item["path"].text) for item in source["items"]]
        volume.is_open |= not (store or items)
        for key, path in items or [(key, key) for key in data]:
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

    def _find(self, path: str) -> tuple[_Volume, str] | None:
        """Return the volume that a path is in, and its path there. The deepest mount wins."""
        path = self.absolute(path)
        over = [mount for mount in self._mounts if below(normal(path), mount) is not None]
        if not over or not path.startswith("/"):
            return None
        mount = max(over, key=len)
        volume, inner = self._mounts[mount]
        return volume, normal(f"{inner}/{below(normal(path), mount)}")

    def exists(self, path: str) -> bool | Unseen:
        content = self.read(path)
        if not isinstance(content, Unseen):
            return not isinstance(content, OSError)
        # A file may be known to be there, though its content is not known. So may a mount.
        volume, inner = self._find(path) or (_Volume(), "")
        if inner in volume.files or inner == "/" or self._inside(path):
            return True
        return content

    def _inside(self, path: str) -> list[str]:
        """Return the paths of the files and mounts below a folder, relative to it."""
        inside = list(self._mounts_below(path))
        if found := self._find(path):
            volume, inner = found
            inside += [rest for file in volume.files if (rest := below(file, inner))]
        return inside

    def _mounts_below(self, path: str) -> dict[str, tuple[_Volume, str]]:
        path = self.absolute(path)
        if not path.startswith("/"):
            return {}
        here = normal(path)
        return {rest: mount for at, mount in self._mounts.items() if (rest := below(at, here))}

    def read(self, path: str, optional: bool = False) -> Content:
        found = self._find(path)
        volume, inner = found or (_Volume(is_open=True), "/")
        if inner in volume.files:
            content = volume.files[inner]
            return Unseen(OUTSIDE) if content is None else content
        # It may be a directory. That holds the volume's files, and single files mounted into it.
        inside = self._inside(path)
        names = {name for name in inside if "/" not in name}
        may_hold_more = False
        for name, (mounted, sub_path) in self._mounts_below(path).items():
            if _is_folder(mounted, sub_path):
                names.discard(name)
            elif mounted.is_opaque and name in names:
                names.discard(name)
                may_hold_more = True
        if not found and optional and not (names or may_hold_more):
            self.assumed_absent.append(path)
        elif volume.is_open or may_hold_more:
            return Unseen(OUTSIDE, sorted(names))
        elif inside or inner == "/":
            return sorted(names)
        return OSError(errno.ENOENT, "its volume has no such file")


def _is_folder(volume: _Volume, sub_path: str) -> bool:
    """Say whether a mount is known to show a folder."""
    if isinstance(sub_path, Unknown):
        return False
    inner = normal(sub_path)
    return inner == "/" or any(below(file, inner) for file in volume.files)
