"""The image, and an Actions runner (act) with local stand-ins for everything of GitHub's."""

import ctypes
import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import yaml

from tests.support.github import TOKEN, git

ROOT = Path(__file__).parents[2]
SOURCES = (
    "action", "action.yml", ".dockerignore", "Dockerfile", "gate", "pyproject.toml", "README.md",
    "requirements.txt", "rubrics",
)  # fmt: skip
CLONE_NEWNET = 0x40000000

# Each action's inputs and script. $STORE outlives a run, as GitHub's storage does.
STAND_INS = {
    "actions/checkout@v7": (
        ["persist-credentials", "fetch-depth"],
        """git init -q && git remote add origin "file://$ORIGIN"
        if [[ $FETCH_DEPTH == 0 ]]; then depth=--tags; else depth=--depth=1; fi
        git fetch -q $depth origin "$CHECKOUT" && git checkout -q "$CHECKOUT"
        """,
    ),
    "actions/setup-python@v6": (["python-version"], 'echo "$STORE/python" >>"$GITHUB_PATH"'),
    "actions/cache/restore@v5": (
        ["path", "key", "restore-keys"],
        """for prefix in $KEY $RESTORE_KEYS; do
          found=$(ls -dt "$STORE/caches/${prefix//\\//_}"* 2>/dev/null | head -n 1) || continue
          mkdir -p "$PATH_" && cp -r "$found/." "$PATH_" && break
        done
        """,
    ),
    "actions/cache/save@v5": (
        ["path", "key"],
        '[[ ! -d $PATH_ ]] || cp -r "$PATH_" "$STORE/caches/${KEY//\\//_}"',
    ),
    "actions/upload-artifact@v7": (
        ["name", "path", "if-no-files-found", "overwrite", "retention-days"],
        """[[ -e $PATH_ ]] || { [[ $IF_NO_FILES_FOUND == ignore ]]; exit; }
        rm -rf "$STORE/artifacts/$NAME" && mkdir "$STORE/artifacts/$NAME"
        [[ -f $PATH_ ]] || PATH_+=/.
        cp -r "$PATH_" "$STORE/artifacts/$NAME"
        """,
    ),
    "actions/download-artifact@v8": (
        ["pattern", "path", "merge-multiple"],
        """shopt -s nullglob
        for found in "$STORE"/artifacts/$PATTERN; do
          mkdir -p "$PATH_" && cp -r "$found${MERGE_MULTIPLE:+/.}" "$PATH_"
        done
        """,
    ),
}


def copy_sources(target):
    target.mkdir(exist_ok=True)
    for name in SOURCES:
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, target / name, ignore=shutil.ignore_patterns("*.pyc"))
        else:
            shutil.copy(ROOT / name, target)
    return target


@cache
def image():
    return subprocess.check_output(["docker", "build", "--quiet", ROOT], text=True).split()[-1]


@contextmanager
def only_loopback():
    """`unshare -n` for this thread, and so for the servers and programs that it starts."""
    if b"podman" not in subprocess.check_output(["docker", "--version"]):
        yield  # A daemon's containers join its network, where they would not find our servers.
        return
    libc = ctypes.CDLL(None, use_errno=True)
    with Path("/proc/thread-self/ns/net").open() as outside:
        assert libc.unshare(CLONE_NEWNET) == 0, os.strerror(ctypes.get_errno())
        try:
            subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
            yield
        finally:
            libc.setns(outside.fileno(), CLONE_NEWNET)


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/usr/bin/env bash\n{text}\n")
    path.chmod(0o755)


class Runner:
    def __init__(self, folder, github):
        self.folder, self.github, self.artifacts = folder, github, folder / "artifacts"
        for name in ("artifacts", "caches", "releases"):
            (folder / name).mkdir(parents=True)
        self.actions = {"OWNER/pairwise-gate@v0.1.0": copy_sources(folder / "action")}
        for name, (inputs, text) in STAND_INS.items():
            self._stand_in(name, inputs, text)
        # The image is built already, and no registry may be asked for anything.
        script(
            folder / "bin/docker",
            f"""unset DOCKER_HOST
            given=("${{@/#pairwise-gate/{image()}}}")
            case $1 in
              build) echo {image()} ;;
              run) exec {shutil.which("docker")} run --pull never "${{given[@]:1}}" ;;
              login) cat >/dev/null ;;
              *) echo "$*" >>{folder}/registry ;;
            esac""",
        )
        script(
            folder / "bin/gh", f'mkdir {folder}/releases/$3 && cp "$4" "$5" {folder}/releases/$3'
        )
        script(folder / "python/pip", "true")
        script(folder / "python/gate", f'exec {sys.executable} -m gate "$@"')

    def _stand_in(self, name, inputs, text):
        repository, version = name.split("@")
        owner, action, *inner = repository.split("/")
        home = self.actions[f"{owner}/{action}@{version}"] = self.folder / action
        variables = {
            "PATH_" if key == "path" else key.upper().replace("-", "_"): f"${{{{ inputs.{key} }}}}"
            for key in inputs
        }
        steps = [{"shell": "bash", "env": variables, "run": text}]
        document = {
            "inputs": {key: {"default": ""} for key in inputs},
            "runs": {"using": "composite", "steps": steps},
        }
        home.joinpath(*inner).mkdir(parents=True, exist_ok=True)
        home.joinpath(*inner, "action.yml").write_text(yaml.safe_dump(document))

    def run(self, workflow, trigger, origin, event=None, secrets=None):
        """Run a workflow on the commit that `origin` has checked out."""
        (self.folder / "event.json").write_text(json.dumps(event or self.github.event(trigger)))
        sha = git(origin, "rev-parse", "HEAD")
        variables = self.github.addresses() | {"STORE": self.folder, "ORIGIN": origin}
        variables |= {"CHECKOUT": sha, "SHA_REF": sha}
        command = ["act", trigger, "-W", workflow, "-e", self.folder / "event.json"]
        command += ["-P", "ubuntu-latest=-self-hosted", "--no-skip-checkout", "--no-cache-server"]
        command += ["--action-offline-mode", "--action-cache-path", self.folder / "act"]
        command += ["--artifact-server-addr", "127.0.0.1", "--cache-server-addr", "127.0.0.1"]
        for flag, values in (
            ("--local-repository", self.actions),
            ("--env", variables),
            ("--secret", {"GITHUB_TOKEN": TOKEN, **(secrets or {})}),
        ):
            command += [f"{flag}={name}={value}" for name, value in values.items()]
        return subprocess.run(
            command,
            cwd=origin,
            env={
                "PATH": f"{self.folder / 'bin'}:{os.environ['PATH']}",
                "HOME": str(self.folder),
                "DOCKER_HOST": f"unix://{self.folder}/none",  # act itself needs no engine
                "ACT_DISABLE_VERSION_CHECK": "1",
            },
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=180,
        )
