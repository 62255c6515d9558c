"""A two-node Ray cluster on loopback."""

import os
import signal
from pathlib import Path

import numpy as np
import pytest

from rankviz import Album, Workspace, evaluate
from rankviz.axes.features import USUAL_BLOCKS
from tests.support.photos import paint

os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # on any system, this keeps Ray on loopback
ray = pytest.importorskip("ray")
pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    from huggingface_hub.constants import HF_HOME
    from ray.cluster_utils import Cluster

    # Without this file, Ray's head asks cloud metadata services where it runs, even with statistics off.
    home = tmp_path_factory.mktemp("ray-home")
    (home / "ray_bootstrap_config.yaml").write_text("max_workers: 2")
    node = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "object_store_memory": 100_000_000}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HOME", HF_HOME)
        patch.setenv("HOME", str(home))
        cluster = Cluster(initialize_head=True, head_node_args=node | {"include_dashboard": False})
        cluster.add_node(**node)
    yield cluster.address
    ray.shutdown()
    cluster.shutdown()


def test_an_index_made_on_the_cluster_equals_a_local_one(address, few_samples, tmp_path):
    (few_samples / "broken.jpg").write_text("no photo")
    there, here = (
        Album.open(few_samples, workspace=Workspace.at(tmp_path / name), ray=where)
        for name, where in (("there", address), ("here", None))
    )
    assert there.skipped == here.skipped and there.rank("quality").paths == here.rank("quality").paths
    features = [album.source.snapshot.features() for album in (there, here)]
    np.testing.assert_allclose(
        *(one.rows(one.vectors.first_rows[1:], USUAL_BLOCKS) for one in features), atol=1e-5
    )


def test_both_nodes_work_and_a_killed_worker_loses_nothing(address, tmp_path):
    for level in range(256):
        paint(tmp_path / "album" / f"{level}.png", level)
    log, driver = tmp_path / "log", os.getpid()
    log.mkdir()

    def embed(photos):
        if os.getpid() != driver:
            (log / ray.get_runtime_context().get_node_id()).touch()
            if (
                any(photo.getpixel((0, 0))[0] == 100 for photo in photos)
                and not Path(log / "killed").exists()
            ):
                (log / "killed").touch()
                os.kill(os.getpid(), signal.SIGKILL)
        return [[photo.getpixel((0, 0))[0], 300] for photo in photos]

    album = Album.open(tmp_path / "album", encoder=embed, ray=address)
    assert album.rank(lambda vectors: vectors[:, 0]).paths == [f"{level}.png" for level in range(256)]
    assert (log / "killed").exists() and len(list(log.iterdir())) == 3


def test_an_evaluation_on_the_cluster_equals_a_local_one(address, shades, tmp_path):
    def embed(photos):
        return [[(level := photo.getpixel((0, 0))[0]) + 40 * (level % 7), level % 5, 300] for photo in photos]

    methods = ["linear", "mlp", "ridge", "text-single"]
    there, here = (
        evaluate(
            shades, embed, methods, budget="quick", workspace=Workspace.at(tmp_path / name), ray=where
        ).results
        for name, where in (("there", address), ("here", None))
    )
    assert [bool(result.error) for result in there] == [False, False, False, True]
    for remote, local in zip(there, here, strict=True):
        assert remote.metrics == pytest.approx(local.metrics, abs=1e-3) and remote.error == local.error
