"""A minimal Debian in a folder, made by debootstrap, and ways to run things in it."""
import os
import platform
import shutil
import subprocess

import pytest

ENVIRONMENT = ["HOME=/root", "PATH=/usr/sbin:/usr/bin:/sbin:/bin", "DEBIAN_FRONTEND=noninteractive"]
# In namespaces of their own, mounts and processes end with the command.
ENTER = """mount -t proc proc "$1/proc"
mount -t devpts -o newinstance,ptmxmode=666 devpts "$1/dev/pts"
exec chroot "$@"
"""
TRIAL_UNIT = """[Service]
Type=oneshot
ExecStart=/bin/bash -ex /srv/trial.sh
ExecStartPost=/bin/touch /srv/trial.passed
ExecStopPost=/bin/systemctl --no-block poweroff
StandardOutput=file:/srv/trial.log
"""


def need(program, package):
    if not shutil.which(program):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is missing; install {package}")


def output_of(*command, status=0, **options):
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, **options)
    assert done.returncode == status, done.stdout[-4000:] + done.stderr[-4000:]
    return done.stdout


def bootstrap(folder):
    """The host's own release, since the package is linked against its libraries."""
    if os.geteuid() != 0:
        pytest.skip("debootstrap and chroot need root")
    need("debootstrap", "debootstrap")
    release = platform.freedesktop_os_release()["VERSION_CODENAME"]
    mirrors = os.environ.get("FRAMELATHE_MIRROR", "").split() or output_of(
        "apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian", f"Codename: {release}").split()
    if not mirrors:
        pytest.skip(f"apt knows no Debian mirror of {release}; run apt-get update, or set FRAMELATHE_MIRROR")
    output_of("unshare", "--mount", "debootstrap", "--variant=minbase", release, folder, mirrors[0])
    (folder / "usr/sbin/policy-rc.d").write_text("#!/bin/sh\nexit 101\n")  # No package may start a service.
    (folder / "usr/sbin/policy-rc.d").chmod(0o755)
    (folder / "etc/dpkg/dpkg.cfg.d/unsafe-io").write_text("force-unsafe-io\n")
    (folder / "etc/hosts").write_text(f"127.0.0.1 localhost {platform.node()}\n")


class Debian:
    def __init__(self, original, root):
        output_of("cp", "-a", original, root)
        self.root = root

    def __truediv__(self, path):
        return self.root / path

    def close(self):
        shutil.rmtree(self.root)

    def run(self, script, user="root", offline=False, status=0):
        """Offline, it has a loopback of its own, on which the usual port is free."""
        login = [] if user == "root" else ["setpriv", "--reuid", user, "--regid", user, "--init-groups", "--reset-env"]
        return output_of("unshare", "--mount", "--pid", "--fork", "--kill-child", *["--net"] * offline,
                         "sh", "-ec", "ip link set lo up\n" * offline + ENTER, "enter", self.root,
                         "env", "-i", *ENVIRONMENT, *login, "bash", "-ec", script, status=status, timeout=3600)

    def apt(self, words):
        return self.run(f"apt-get -y --no-install-recommends -o Dpkg::Options::=--force-confold {words}")

    def boot(self, script):
        """Runs the script under the folder's own systemd, offline, where packages may start services."""
        need("systemd-nspawn", "systemd-container")
        self.apt("install systemd")
        (self / "usr/sbin/policy-rc.d").unlink()
        (self / "etc/systemd/system/trial.service").write_text(TRIAL_UNIT)
        (self / "srv/trial.sh").write_text(script)
        without_manager = [] if os.path.exists("/run/systemd/system") else ["--keep-unit"]
        done = subprocess.run(["unshare", "--mount", "systemd-nspawn", "--directory", self.root, "--register=no",
                               *without_manager, "--private-network", "--link-journal=no", "--console=pipe",
                               "--boot", "systemd.unit=trial.service"],
                              stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=600)
        if not (self / "srv/trial.log").exists():
            pytest.skip(f"this machine boots no container: {done.stderr[-400:]}")
        assert (self / "srv/trial.passed").exists(), (self / "srv/trial.log").read_text()


def repack(package, version, config_line, result):
    """The same package as a later release, whose config has another line."""
    tree = result.with_suffix(".tree")
    output_of("dpkg-deb", "--raw-extract", package, tree)
    output_of("sed", "-i", f"s/^Version: .*/Version: {version}/", tree / "DEBIAN/control")
    with (tree / "etc/framelathe/framelathe.conf").open("a") as config:
        config.write(config_line)
    output_of("dpkg-deb", "-Znone", "--build", tree, result)
    shutil.rmtree(tree)
