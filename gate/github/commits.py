"""A commit's parents and files, from the clone if it can give them and else from the API."""

import hashlib
import io
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from pydantic import AwareDatetime

from gate.contract.tree import GitTree, Tree, git
from gate.errors import GateError, InputError
from gate.files import Source
from gate.github.api import Api, ApiError
from gate.github.records import Sha
from gate.model import Model
from gate.text import code


class Parent(Model):
    sha: Sha


class Committer(Model):
    date: AwareDatetime


class Commit(Model):
    parents: list[Parent]
    committer: Committer


class Entry(Model):
    path: str
    mode: str
    type: str
    sha: Sha


class Listing(Model):
    tree: list[Entry]
    truncated: bool = False


class ApiTree:
    """Only a listing that was read says that a file is absent: a 404 may mean no access."""

    def __init__(self, api: Api, root: Path, sha: str) -> None:
        self._api, self._root, self._sha = api, root, sha
        self._listing, self._blob = cache(self._read_listing), cache(self._read_blob)
        # A job has 1,000 requests an hour, so the whole tree is listed at once where it fits.
        whole = self._listing(sha, True)
        self._entries = None if whole.truncated else {entry.path: entry for entry in whole.tree}

    def file(self, path: str) -> Source | None:
        entry = self._find(path)
        if entry is None or entry.type != "blob":
            return None
        name = f"{path}@{self._sha[:7]}"
        if entry.mode == "120000":
            raise InputError(name, "is a symbolic link. Name the file itself in the config.")
        return Source(name, lambda: io.BytesIO(self._blob(entry.sha)))

    def files_under(self, folder: str) -> list[str]:
        if folder == ".":
            return sorted(self._walk(self._sha, ""))
        entry = self._find(folder)
        return sorted(self._walk(entry.sha, f"{folder}/")) if entry and entry.type == "tree" else []

    def _find(self, path: str) -> Entry | None:
        if self._entries is not None:
            return self._entries.get(path)
        folder, _, name = path.rpartition("/")
        sha = self._sha
        if folder:
            parent = self._find(folder)
            if parent is None or parent.type != "tree":
                return None
            sha = parent.sha
        return next((entry for entry in self._children(sha) if entry.path == name), None)

    def _walk(self, sha: str, prefix: str) -> Iterator[str]:
        deep = self._listing(sha, True)
        for entry in self._children(sha) if deep.truncated else deep.tree:
            if entry.type == "blob":
                yield prefix + entry.path
            elif entry.type == "tree" and deep.truncated:
                yield from self._walk(entry.sha, f"{prefix}{entry.path}/")

    def _children(self, sha: str) -> list[Entry]:
        listing = self._listing(sha, False)
        if listing.truncated:
            raise self._unreadable("a folder is too large for GitHub's API")
        return listing.tree

    def _read_listing(self, sha: str, recursive: bool) -> Listing:
        query = {"recursive": 1} if recursive else {}
        try:
            return self._api.get(f"{self._api.repository}/git/trees/{sha}", Listing, **query)
        except ApiError as error:
            raise self._unreadable(error) from error

    def _read_blob(self, sha: str) -> bytes:
        # The checkout has every file that the two commits share.
        if (content := git(self._root, "cat-file", "blob", sha)) is not None:
            return content
        try:
            url = f"{self._api.repository}/git/blobs/{sha}"
            content = self._api.download(url, accept="application/vnd.github.raw+json")
        except ApiError as error:
            raise self._unreadable(error) from error
        # A proxy's error page, or half a file, must not pass for the contract.
        digest = hashlib.new("sha1" if len(sha) == 40 else "sha256", b"blob %d\0" % len(content))
        digest.update(content)
        if digest.hexdigest() != sha:
            raise self._unreadable("a file arrived damaged")
        return content

    def _unreadable(self, cause: object) -> GateError:
        return GateError(
            f"Commit {code(self._sha[:7])} is not in the clone and cannot be read: {cause}. "
            "Give the job `contents: read`, or check out with `fetch-depth: 0`."
        )


def tree_of(api: Api, root: Path, sha: str) -> Tree:
    return GitTree.find(root, sha) or _fetched(root, sha) or ApiTree(api, root, sha)


def commit_of(api: Api, root: Path, sha: str) -> Commit:
    # A shallow clone hides the parents from `git log`, but the commit itself still names them.
    if not (content := git(root, "cat-file", "commit", sha)):
        return api.get(f"{api.repository}/git/commits/{sha}", Commit)
    header = [line.split(b" ") for line in content.partition(b"\n\n")[0].splitlines()]
    seconds = next(int(words[-2]) for words in header if words[0] == b"committer")
    return Commit(
        parents=[Parent(sha=words[1].decode()) for words in header if words[0] == b"parent"],
        committer=Committer(date=datetime.fromtimestamp(seconds, UTC)),
    )


def _fetched(root: Path, sha: str) -> GitTree | None:
    # With --depth, a full clone would turn shallow under the job's later steps.
    shallow = git(root, "rev-parse", "--is-shallow-repository") == b"true\n"
    git(
        root,
        *("-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=20"),
        *("fetch", "--no-tags", "--no-recurse-submodules", "--no-auto-gc", "--no-write-fetch-head"),
        *(["--depth=1"] if shallow else []),
        *("origin", sha),
    )
    return GitTree.find(root, sha)
