"""Check the GPU against the CPU, and time indexing beside open_clip: python benchmarks/gpu.py

It needs no data and no download: the photos are generated, and the default model gets random weights.
It fails if the two disagree. With RANKVIZ_DEVICE=cpu, the CPU stands in for the GPU.
"""

import argparse
import os
import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
from gpu_checks import compare
from harness import RANKVIZ, run, without_index
from PIL import Image

from rankviz import Album, Progress, Workspace
from rankviz.encoders import load_encoder
from rankviz.encoders.devices import device_in_use
from rankviz.jobs import map_on_threads, usable_cores
from rankviz.photos.decode import as_jpeg
from rankviz.photos.sample import varied_crops

PEER = [sys.executable, Path(__file__).with_name("open_clip_recipe.py")]
_PICTURES = 48


def use_random_weights(cache):
    """A model cache of their own, so that both programs load them as they would the published ones."""
    assert "huggingface_hub.constants" not in sys.modules, "it has read its settings already"
    os.environ.update(HF_HUB_CACHE=str(cache), HF_HUB_OFFLINE="1")
    from safetensors.torch import save_file

    encoder = load_encoder()
    checkpoint = encoder.model_spec.checkpoint
    model = cache / f"models--{checkpoint.repository.replace('/', '--')}"
    (files := model / "snapshots" / checkpoint.revision).mkdir(parents=True)
    (model / "refs").mkdir()
    (model / "refs" / "main").write_text(checkpoint.revision)
    (files / checkpoint.tokenizer).write_text("{}")
    save_file(encoder.model(untrained_seed=0)[0].state_dict(), files / checkpoint.weights)


def generated_album(folder, count, size):
    """Scenes with grain, to weigh what a camera's do. A comment makes each file distinct."""
    grain = np.random.default_rng(0).integers(-7, 8, (size[1], size[0], 1), np.int16)

    def jpeg(scene):
        pixels = np.asarray(scene.resize(size)) + grain
        return as_jpeg(Image.fromarray(pixels.clip(0, 255).astype(np.uint8)), quality=90)

    pictures = sorted(map_on_threads(jpeg, varied_crops(min(count, _PICTURES)), usable_cores()))
    folder.mkdir()
    for number in range(count):
        picture, comment = pictures[number % len(pictures)], b"\xff\xfe\x00\x0a%08d" % number
        (folder / f"{number:06}.jpg").write_bytes(picture[:2] + comment + picture[2:])
    return folder


def time_indexing(what, folder, home, batch, rounds):
    """Whole processes, taking turns."""
    ours, theirs, files = [], [], list(folder.iterdir())
    for _ in range(rounds):
        ours.append(run([*RANKVIZ, "index", folder], RANKVIZ_HOME=without_index(home)))
        theirs.append(run([*PEER, folder, batch]))
    album = Album.open(folder, workspace=Workspace.at(home), index=False)
    album.source.scan(Progress())
    if album.source.missing() or len(album) != len(files):
        sys.exit(f"rankviz left some of the {what} out of its index.")
    ours, theirs = statistics.median(ours), statistics.median(theirs)
    size = statistics.mean(file.stat().st_size for file in files) / 1000
    print(
        f"Index {len(files):,} {what} of {size:,.0f} kB: "
        f"rankviz {ours:.1f} s, open_clip {theirs:.1f} s ({theirs / ours:.1f}x)",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checked", type=int, default=96, help="photos to check on; 0 checks nothing")
    parser.add_argument("--camera", type=int, default=1000, help="12 MP JPEGs to time, 3 MB each")
    parser.add_argument("--small", type=int, default=20_000, help="200 px JPEGs to time")
    parser.add_argument("--rounds", type=int, default=3)
    options, device = parser.parse_args(), device_in_use()
    if device.kind == "cpu" and os.environ.get("RANKVIZ_DEVICE") != "cpu":
        sys.exit(f"There is no GPU to check. {device}")
    print(f"{device} There are {usable_cores()} cores.", flush=True)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        scratch = Path(temporary)
        use_random_weights(scratch / "models")
        if options.checked and (failed := compare(device.kind, options.checked, scratch)):
            sys.exit(f"FAILED: {device.name} disagrees with the CPU on {'; '.join(failed)}.")
        for what, count, size, batch in (
            ("camera JPEGs", options.camera, (4000, 3000), 16),
            ("small images", options.small, (200, 200), 64),
        ):
            if count:
                folder = generated_album(scratch / what, count, size)
                time_indexing(what, folder, scratch / f"{what} home", batch, options.rounds)


if __name__ == "__main__":
    main()
