"""A container's files, as far as its ConfigMap, Secret and projected volumes show them."""

from __future__ import annotations

import errno
import posixpath

import attrs

from flagkit.base.disk import Content, Disk, PrivateBytes, Unseen
from flagkit.base.text import quote
from flagkit.kubernetes.admission import CANNOT_START
from flagkit.kubernetes.documents import Part
from flagkit.kubernetes.kubelet import Kubelet
from flagkit.kubernetes.manifests import OUTSIDE
from flagkit.sources import Unknown


@attrs.define
class _Volume:
    files: dict[str, bytes | None] = attrs.Factory(dict)  # None is content that is not known.
    is_open: bool = False  # It may hold other files too.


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
            volume = self._volume(volumes[name]) if is_seen else _Volume(is_open=True)
            self._mounts[_normal(mount["mountPath"].text)] = volume, inner

    def _volume(self, spec: Part) -> _Volume:
        volume = _Volume()
        for source in spec["projected"]["sources"] if spec["projected"] else [spec]:
            if source["configMap"]:
                self._project("ConfigMap", source["configMap"], volume)
            elif source["secret"]:
                self._project("Secret", source["secret"], volume)
            elif token := source["serviceAccountToken"]:
                volume.files[_normal(token["path"].text)] = None
            elif downward := source["downwardAPI"]:
                volume.files |= {_normal(item["path"].text): None for item in downward["items"]}
            else:  # It may be an emptyDir, which an init container can fill.
                volume.is_open = True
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
            is_private = content is not None and kind == "Secret"
            volume.files[_normal(path)] = PrivateBytes(data[key]) if is_private else content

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
        over = [mount for mount in self._mounts if _below(_normal(path), mount) is not None]
        if not over or not path.startswith("/"):
            return None
        mount = max(over, key=len)
        volume, inner = self._mounts[mount]
        return volume, _normal(f"{inner}/{_below(_normal(path), mount)}")

    def exists(self, path: str) -> bool | Unseen:
        content = self.read(path)
        if not isinstance(content, Unseen):
            return not isinstance(content, OSError)
        # A file may be known to be there, though its content is not known. So may a mount.
        volume, inner = self._find(path) or (_Volume(), "")
        return inner in volume.files or inner == "/" or bool(content.names) or content

    def read(self, path: str, optional: bool = False) -> Content:
        found = self._find(path)
        volume, inner = found or (_Volume(is_open=True), "/")
        if inner in volume.files:
            content = volume.files[inner]
            return Unseen(OUTSIDE) if content is None else content
        # It may be a directory. That holds the volume's files, and single files mounted into it.
        here = _normal(self.absolute(path))
        inside = [_below(file, inner) for file in volume.files]
        inside += [_below(mount, here) for mount in self._mounts if found or path.startswith("/")]
        names = sorted({name for name in inside if name and "/" not in name})
        if not found and optional and not names:
            self.assumed_absent.append(path)
        elif volume.is_open:
            return Unseen(OUTSIDE, names)
        elif any(name is not None for name in inside):
            return names
        return OSError(errno.ENOENT, "its volume has no such file")


def _normal(path: str) -> str:
    return posixpath.normpath("/" + path.lstrip("/"))


def _below(path: str, folder: str) -> str | None:
    """Return the rest of the path after the folder, or None if it is not in the folder."""
    stem = folder.rstrip("/") + "/"
    return (path + "/")[len(stem) :].rstrip("/") if (path + "/").startswith(stem) else None
