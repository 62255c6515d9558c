"""Indexing and queries beside rclip and open_clip, as whole processes.

    python benchmarks/peers.py DATA_FOLDER SCRATCH_FOLDER PATH_TO_RCLIP [ROUNDS]

rclip 4 needs Python 3.12, so install it in an environment of its own. Exporting its model needs onnxscript.
"""

import shutil
import statistics
import sys
from pathlib import Path

from harness import RANKVIZ, camera_album, run, small_album, without_index


def give_rclip_a_model(folder):
    """Its architecture with untrained weights, which take as long to run as its own."""
    model_folder = folder / "ViT-B-32-256-datacomp_s34b_b86k"
    if (folder / "LICENSE").exists():
        return
    import open_clip
    import torch

    class Text(torch.nn.Module):
        def __init__(self, model):
            super().__init__()
            self.model = model

        def forward(self, tokens):
            return self.model.encode_text(tokens)

    model = open_clip.create_model("ViT-B-32-256").eval()
    for part in (model_folder, folder / "tokenizer"):
        part.mkdir(parents=True, exist_ok=True)
    for name, module, example in (
        ("visual", model.visual, torch.zeros(2, 3, 256, 256)),
        ("textual", Text(model).eval(), torch.ones(2, 77, dtype=torch.long)),
    ):
        file, shapes = model_folder / f"{name}.onnx", ({0: torch.export.Dim("batch")},)
        torch.onnx.export(
            module, (example,), file, input_names=["input"], dynamic_shapes=shapes, external_data=False
        )
    shutil.copy(open_clip.tokenizer.default_bpe(), folder / "tokenizer")
    for name in ("OPENAI-CLIP-MIT.txt", "README.md", "THIRD_PARTY_NOTICES.md", "LICENSE"):
        (folder / name).touch()


def side_by_side(title, contenders, rounds):
    """Contenders take turns, so that a slow spell of the machine falls on all of them."""
    seconds = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, work in contenders.items():
            seconds[name].append(work())
    medians = {name: statistics.median(times) for name, times in seconds.items()}
    ours = next(iter(medians.values()))
    print(
        title,
        *(f"{name} {time:.2f} s ({time / ours:.2f}x)" for name, time in medians.items()),
        sep=" | ",
        flush=True,
    )


def main(data, scratch, rclip, rounds):
    home, rclip_home = scratch / "home", scratch / "rclip"
    give_rclip_a_model(rclip_home)
    camera, small = camera_album(data, scratch / "camera"), small_album(data, scratch / "small")
    if not rounds:
        return
    shutil.rmtree(home, ignore_errors=True)
    print(f"One-off preparation: {run([*RANKVIZ, 'prepare'], RANKVIZ_HOME=home):.1f} s")

    def rclip_index(album):
        for file in rclip_home.glob("db.sqlite3*"):
            file.unlink()
        return run([rclip, "--filepath-only", "a cat"], album, RCLIP_DATADIR=rclip_home)

    def rank(album, *arguments):
        return run([*RANKVIZ, "rank", album, *arguments], RANKVIZ_HOME=home)

    for title, album in (("400 camera JPEGs", camera), ("2,000 small images", small)):
        contenders = {
            "rankviz": lambda album=album: run([*RANKVIZ, "index", album], RANKVIZ_HOME=without_index(home)),
            "rclip": lambda album=album: rclip_index(album),
        }
        if album == camera:
            contenders["open_clip"] = lambda: run(
                [sys.executable, Path(__file__).parent / "open_clip_recipe.py", camera]
            )
        side_by_side(title, contenders, rounds)

    stored = sum(file.stat().st_size for file in home.glob("cache/index.db*"))
    print(f"Index: {stored / 2000 / 1000:.0f} kB a small image")
    faces = run([*RANKVIZ, "rank", camera, "--axis", "age"], RANKVIZ_HOME=home)
    print(f"Faces of 400 camera JPEGs: {faces:.2f} s")
    print(f"First prompt: {rank(small, '--low-text', 'sad', '--high-text', 'happy', '--save', 'mood'):.2f} s")
    unseen = iter(["dog", "hat", "beard", "scarf", "tie", "smile", "frown"])  # so that no cache answers
    query = {"rclip": lambda: run([rclip, "--filepath-only", "a hat"], small, RCLIP_DATADIR=rclip_home)}
    prompts = {
        "rankviz": lambda: rank(
            small, "--low-text", f"no {(word := next(unseen))}", "--high-text", f"a {word}"
        )
    }
    side_by_side("A new prompt pair", prompts | query, 7)
    side_by_side("A saved axis", {"rankviz": lambda: rank(small, "--axis", "mood")} | query, 7)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve(), sys.argv[3], int([*sys.argv, 3][4]))
