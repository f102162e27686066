"""The manifests that ship, on a real API server and its controllers. There is no node, so the test itself starts what
each pod describes."""
import json
import re
import shutil
from pathlib import Path

import pytest
from harness import PROGRAM, ROOT, frame_count
from island import Island, program, until
from shards import place

MANIFESTS = ROOT / "config/kubernetes"
CAMERAS = ["door", "gate", "hall", "yard"]


class Cluster(Island):
    def start_servers(self):
        self.run("openssl", "genrsa", "-out", "accounts.key", 2048)
        Path("users.csv").write_text("secret,admin,admin,system:masters\n")
        Path("kubeconfig").write_text(json.dumps({
            "current-context": "test", "contexts": [{"name": "test", "context": {"cluster": "test", "user": "admin"}}],
            "users": [{"name": "admin", "user": {"token": "secret"}}],
            "clusters": [{"name": "test", "cluster": {"server": "https://127.0.0.1:6443",
                                                      "insecure-skip-tls-verify": True}}]}))
        self.start("etcd", program("etcd"), "--data-dir=etcd", "--unsafe-no-fsync", "--log-level=error",
                   "--listen-client-urls=http://127.0.0.1:2379", "--advertise-client-urls=http://127.0.0.1:2379",
                   "--listen-peer-urls=http://127.0.0.1:2380")
        server = self.start("apiserver", program("kube-apiserver"), "--etcd-servers=http://127.0.0.1:2379",
                            "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--cert-dir=certificates",
                            "--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/24",
                            "--token-auth-file=users.csv", "--service-account-issuer=test",
                            "--service-account-key-file=accounts.key",
                            "--service-account-signing-key-file=accounts.key",
                            "--watch-cache=false")  # That needs a newer etcd than conda-forge's.
        until(lambda: not server.is_running() or self.kubectl("get", "--raw=/readyz", check=False).stdout == "ok")
        assert server.is_running()
        self.start("controllers", program("kube-controller-manager"), "--kubeconfig=kubeconfig", "--secure-port=0",
                   "--leader-elect=false", "--controllers=statefulset,serviceaccount")

    def kubectl(self, *words, **options):
        return self.run(program("kubectl"), "--kubeconfig=kubeconfig", *words, **options)

    def get(self, *words):
        return json.loads(self.kubectl("get", *words, "--output=json").stdout)

    def apply(self, folder, **options):
        return self.kubectl("apply", "--validate=strict", "--warnings-as-errors", "--kustomize", folder, **options)

    def mount(self, pod):
        """Makes a folder for each volume, and gives it by its path in the container."""
        folders = {}
        for mount in pod["spec"]["containers"][0]["volumeMounts"]:
            folder = folders[mount["mountPath"]] = Path(pod["metadata"]["name"], mount["name"]).resolve()
            folder.mkdir(parents=True)
            volume, = (each for each in pod["spec"]["volumes"] if each["name"] == mount["name"])
            if "configMap" in volume:
                for name, text in self.get("configmap", volume["configMap"]["name"])["data"].items():
                    (folder / name).write_text(text)
            elif "secret" in volume:
                for name in self.get("secret", volume["secret"]["secretName"])["data"]:
                    shutil.copy(name, folder)
        return folders

    def start_pod(self, pod):
        """With the image's environment and the pod's, as a node would."""
        container, = pod["spec"]["containers"]
        env = dict(re.findall(r"^ENV (\w+)=(.*)", (ROOT / "config/Containerfile").read_text(), re.M))
        for each in container["env"]:
            env[each["name"]] = each.get("value") or pod["metadata"]["labels"][
                re.fullmatch(r"metadata\.labels\['(.*)'\]", each["valueFrom"]["fieldRef"]["fieldPath"])[1]]
        folders = self.mount(pod)

        def outside(word):
            word = re.sub(r"\$\((\w+)\)", lambda match: env[match[1]], word)
            return re.sub("|".join(folders), lambda match: str(folders[match[0]]), word)
        name = pod["metadata"]["name"]
        return self.start(name, "env", *(f"{key}={outside(value)}" for key, value in env.items()),
                          "sh", "-c", f'echo $$ >{name}.pid && exec "$@"', "pod", PROGRAM,
                          *map(outside, container["args"]))


@pytest.fixture
def cluster(own):
    cluster = own(Cluster())
    cluster.start_servers()
    cluster.kubectl("label", "namespace", "default", "pod-security.kubernetes.io/enforce=restricted",
                    "pod-security.kubernetes.io/warn=restricted")
    Path("token").write_text("a token\n")
    cluster.kubectl("create", "secret", "generic", "framelathe", "--from-file=token")
    return cluster


def test_each_pod_asks_for_a_gpu_passes_its_probes_and_records_its_share(cluster):
    cluster.apply(MANIFESTS)
    until(lambda: len(cluster.get("pods")["items"]) == 3)
    pods = cluster.get("pods")["items"]
    selector = cluster.get("service", "framelathe")["spec"]["selector"]
    assert all(selector.items() <= pod["metadata"]["labels"].items() for pod in pods)

    for index, pod in enumerate(pods):
        container, = pod["spec"]["containers"]
        assert container["resources"]["requests"]["nvidia.com/gpu"] == "1"
        addresses = {port["name"]: f"127.0.0.1:{port['containerPort']}" for port in container["ports"]}
        daemon = cluster.start_pod(pod)
        for probe in (container[f"{kind}Probe"]["httpGet"] for kind in ("startup", "liveness", "readiness")):
            until(lambda: cluster.probe(addresses[probe["port"]], probe["path"]) == 200)
        assert cluster.probe(addresses["http"], "/api/status") == 401

        share = [name for name in CAMERAS if place(name, 3) == index]
        recordings = Path(f"framelathe-{index}/recordings")
        until(lambda: sorted(path.parent.name for path in recordings.glob("*/*.mp4") if path.stat().st_size) == share)
        cluster.run("sh", "-c", f"kill $(cat framelathe-{index}.pid)")
        assert daemon.process.wait(30) == 0
        assert all(frame_count(path) > 0 for path in recordings.glob("*/*.mp4"))


def test_the_count_follows_the_replicas_and_a_wrong_field_is_refused(cluster):
    edited = Path(shutil.copytree(MANIFESTS, "edited"), "statefulset.yaml")
    edited.write_text(edited.read_text().replace("replicas: 3", "replicas: 5"))
    cluster.apply("edited")
    until(lambda: [pod["spec"]["containers"][0]["args"][-1] for pod in cluster.get("pods")["items"]]
          == ["--shard=$(SHARD)/5"] * 5)

    edited.write_text(edited.read_text().replace("readinessProbe", "readynessProbe"))
    refused = cluster.apply("edited", check=False)
    assert refused.returncode != 0 and "readynessProbe" in refused.stderr
