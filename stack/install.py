"""Programs from their makers, installed once for each user."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import platformdirs
from filelock import FileLock

_WHERE_FROM = {
    "java": "Java 17 (Debian's openjdk-17-jre-headless, or conda-forge's openjdk=17)",
    "mvn": "Maven (maven, from Debian or conda-forge)",
    "micromamba": "micromamba, the package manager for conda-forge",
}
_PROJECT = """<project><modelVersion>4.0.0</modelVersion>
<groupId>roadmesh</groupId><artifactId>stack</artifactId><version>0</version>
<dependencies>{}</dependencies></project>"""
_DEPENDENCY = "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></dependency>"


class StackError(Exception):
    """A component could not be installed or started. The message says why."""


def installed(name: str, fill: Callable[[Path], object]) -> Path:
    """The cache's folder `name`. The first time, `fill` is called to create it."""
    cache = platformdirs.user_cache_path("roadmesh") / "stack"
    cache.mkdir(parents=True, exist_ok=True)
    # Environments cannot be moved, so they are made in place and marked when complete.
    folder, done = cache / name, cache / f"{name}.installed"
    with FileLock(cache / f"{name}.lock"):
        if not (done.exists() and folder.exists()):
            print(f"installing {name} in {cache}", file=sys.stderr)
            done.unlink(missing_ok=True)
            shutil.rmtree(folder, ignore_errors=True)
            fill(folder)
            done.touch()
    return folder


def tool(name: str) -> str:
    if (path := shutil.which(name)) is None:
        raise StackError(f"{name} is not on PATH; install {_WHERE_FROM.get(name, name)}")
    return path


def run(*command: str | Path, cwd: Path | None = None) -> None:
    """Silent unless it fails."""
    result = subprocess.run(
        command, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
    )
    if result.returncode:
        raise StackError(f"{Path(command[0]).name} failed:\n{result.stdout[-3000:]}")


def conda_program(name: str, version: str) -> Path:
    def fill(folder: Path) -> None:
        channel = ["--override-channels", "--channel", "conda-forge"]
        run(tool("micromamba"), "create", "--yes", "--prefix", folder, *channel, f"{name}={version}")

    return installed(f"{name}-{version}", fill) / "bin" / name


def grpcurl() -> Path:
    return conda_program("grpcurl", "1.9.3")


def maven_jars(*artifacts: str) -> list[Path]:
    """The jars of each `group:artifact:version`, with all that they need to run."""

    def fill(folder: Path) -> None:
        folder.mkdir()
        listed = "".join(_DEPENDENCY.format(*artifact.split(":")) for artifact in artifacts)
        (folder / "pom.xml").write_text(_PROJECT.format(listed))
        copy = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
        options = ["-DincludeScope=runtime", f"-DoutputDirectory={folder}"]
        run(tool("mvn"), "--batch-mode", "--quiet", "--file", folder / "pom.xml", copy, *options)

    return sorted(installed("-".join(artifacts[0].split(":")[1:]), fill).glob("*.jar"))


def java(jars: Sequence[Path], heap_mb: int) -> list[str]:
    """The start of a command line, set to start quickly and to leave the cores to roadmesh."""
    frugal = ["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-Xmn128m"]
    # Without the last, a socket on 127.0.0.1 is an IPv6 one.
    flags = [f"-Xmx{heap_mb}m", *frugal, "-XX:+ExitOnOutOfMemoryError", "-Djava.net.preferIPv4Stack=true"]
    return [tool("java"), *flags, "-cp", os.pathsep.join(map(str, jars))]
