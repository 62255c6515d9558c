"""The usual way to embed a folder with open_clip: python benchmarks/open_clip_recipe.py FOLDER [BATCH]"""

import os
import sys
from pathlib import Path

import open_clip
import torch
from PIL import Image


class Photos(torch.utils.data.Dataset):
    def __init__(self, folder, transform):
        self.files, self.transform = sorted(Path(folder).iterdir()), transform

    def __len__(self):
        return len(self.files)

    def __getitem__(self, index):
        return self.transform(Image.open(self.files[index]))


if __name__ == "__main__":
    device, batch_size = "cuda" if torch.cuda.is_available() else "cpu", int((sys.argv[2:] or [32])[0])
    model, _, transform = open_clip.create_model_and_transforms("ViT-B-32-quickgelu", "openai", device=device)
    loader = torch.utils.data.DataLoader(
        Photos(sys.argv[1], transform), batch_size, num_workers=os.cpu_count(), pin_memory=device == "cuda"
    )
    with torch.inference_mode(), torch.autocast(device, enabled=device == "cuda"):
        vectors = [model.eval().encode_image(batch.to(device, non_blocking=True)) for batch in loader]
        print(torch.cat(vectors).cpu().shape)
