import json
import math
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import savemat

import rankviz
from rankviz.errors import RankvizError
from rankviz.evaluation import published
from rankviz.evaluation.datasets import DATASETS, find_datasets, load_dataset, make_dataset
from rankviz.evaluation.prompt_banks import prompt_pairs, single_prompts


def load(spec, **options):
    return load_dataset(str(spec), rankviz.Workspace.default(), **options)


def write(file, text=""):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    return file


def stand_ins(folder, names):
    for inner in {os.path.dirname(name) for name in names}:
        (folder / inner).mkdir(parents=True, exist_ok=True)
    for name in names:
        os.close(os.open(os.path.join(folder, name), os.O_CREAT))


def parts(fold):
    return fold.train, fold.val, fold.test


def sizes(dataset):
    return tuple(map(len, parts(dataset.folds[0])))


def members(dataset):
    return [{Path(dataset.files[row]).name for row in rows} for rows in parts(dataset.folds[0])]


def by_name(dataset):
    return {Path(file).name: label for file, label in zip(dataset.files, dataset.labels, strict=True)}


def names(count):
    return [f"{index}.jpg" for index in range(count)]


@pytest.mark.parametrize(
    "name, place, expected",
    [
        ("utkface", "utkface={}/utkface", (2700, 300, 3287)),
        ("shanghaitech-a", "ShanghaiTech-A={}/shanghaitech/part_A_final", (270, 30, 182)),
        ("shanghaitech-b", "shanghaitech-b={}", (360, 40, 316)),
        ("live-challenge", "{}/live-challenge/labels.csv", None),
    ],
)
def test_real_data_has_the_reference_labels_and_split(data, name, place, expected):
    dataset = load(place.format(data))
    reference = np.load(data / "reference" / f"{name}.npz")
    assert dataset.name == name and expected in (None, sizes(dataset))
    for split, rows in (("train", np.r_[parts(dataset.folds[0])[:2]]), ("test", dataset.folds[0].test)):
        chosen = np.isin(reference["split"], ["train", "val"] if split == "train" else ["test"])
        labels = {Path(dataset.files[row]).name: dataset.labels[row] for row in rows}
        reference_names = [Path(path).name for path in reference["path"][chosen]]
        assert labels == pytest.approx(dict(zip(reference_names, reference["label"][chosen], strict=True)))
    assert all(Path(file).is_relative_to(dataset.folder) for file in dataset.files[::50])
    assert load(dataset.spec).files == dataset.files
    assert any("reduced" in note for note in dataset.differs) == name.startswith("shanghaitech")


def test_utkface_from_the_folder_inside_says_what_differs(data):
    dataset = load(f"utkface={data}/utkface/UTKFace")
    assert dataset.left_out["not in the paper's split"] == 1200
    assert dataset.differs == ["3,000 train and validation photos, where the paper has 13,146."]


def test_find_datasets_skips_label_files_without_photos(data):
    assert find_datasets(data) == [
        f"utkface={data / 'utkface'}",
        f"shanghaitech-a={data / 'shanghaitech'}",
        f"shanghaitech-b={data / 'shanghaitech'}",
        str(data / "live-challenge" / "labels.csv"),
        str(data / "snapshots" / "labels.csv"),
    ]
    assert load(data / "snapshots").left_out == {"unusable label": 30}


def test_utkface_without_lists(tmp_path):
    odd = ["39_1_20170116174525125.jpg.chip.jpg", "face.jpg"]
    stand_ins(tmp_path, [f"{age}_0_0_20170101.jpg.chip.jpg" for age in range(15, 65)] + odd)
    dataset = load(f"utkface={tmp_path}")
    assert dataset.left_out == {"unusable label": 1, "outside the paper's ages, 21 to 60": 10}
    assert by_name(dataset)[odd[0]] == 39 and "seeded" in dataset.differs[0]


def test_adience_counts_dirty_labels_and_keeps_albums_together(data, tmp_path):
    folder = shutil.copytree(data / "label-files" / "adience", tmp_path / "a", copy_function=shutil.copyfile)
    folder.chmod(0o755)
    records = [
        line.split("\t") for file in sorted(folder.iterdir()) for line in file.read_text().splitlines()[1:]
    ]
    stand_ins(
        folder, [f"aligned/{r[0]}/landmark_aligned_face.{r[2]}.{r[1]}" for r in records[:1] + records[2:]]
    )
    dataset = load(f"adience={folder / 'aligned'}")
    assert dataset.left_out == {"unusable label": 825, "image missing": 1}
    label = dict(zip(map(os.path.basename, dataset.files), dataset.labels, strict=True))
    odd = {r[3]: label.get(f"landmark_aligned_face.{r[2]}.{r[1]}") for r in records[2:]}
    assert [odd[age] for age in ("3", "13", "22", "(27, 32)", "35", "56", "55")] == [0, 2, 3, 4, 5, 6, 7]
    assert set(dataset.labels) == set(range(8)) and len(dataset.folds) == 5
    assert sorted(np.concatenate([fold.test for fold in dataset.folds])) == list(range(18_661))
    users = np.array([file.split(os.sep)[-2] for file in dataset.files])
    for fold in dataset.folds:
        assert sum(len(set(users[rows])) for rows in parts(fold)) == len(set(users))


def test_koniq_has_its_official_split(data, tmp_path):
    table = shutil.copy(data / "label-files" / "koniq10k" / "koniq10k_distributions_sets.csv", tmp_path)
    with pytest.raises(RankvizError, match="no labelled photo.*Konstanz"):
        load(f"koniq-10k={tmp_path}")
    stand_ins(
        tmp_path / "1024x768", [line.split(",")[0] for line in Path(table).read_text().splitlines()[1:]]
    )
    dataset = load(f"koniq-10k={tmp_path}")
    assert sizes(dataset) == (7058, 1000, 2015) and not dataset.differs and not dataset.left_out
    assert by_name(dataset)["10004473376.jpg"] == pytest.approx(77.38362)


def test_hci_has_the_papers_split(data, tmp_path):
    split = json.loads(Path(shutil.copy(data / "label-files/splits/HCI-split.json", tmp_path)).read_text())
    ids = split["train_id"] + split["test_id"]
    stand_ins(tmp_path / "decade_database", [f"19{3 + i % 5}0s/{image}.jpg" for i, image in enumerate(ids)])
    dataset = load(f"hci={tmp_path / 'decade_database'}")
    assert sizes(dataset) == (954, 106, 265) and not dataset.differs
    assert members(dataset)[2] == {f"{image}.jpg" for image in split["test_id"]}
    assert [by_name(dataset)[f"{image}.jpg"] for image in ids[:5]] == [0, 1, 2, 3, 4]


def test_ava_counts_the_tenth_vote(data, tmp_path):
    split = json.loads(Path(shutil.copy(data / "label-files/splits/AVA-split.json", tmp_path)).read_text())
    ids = split["train_id"][:30] + split["test_id"][:10]
    write(
        tmp_path / "AVA.txt", "".join(f"{i} {id} 1 0 0 0 0 0 0 0 0 {i} 7 8 9\n" for i, id in enumerate(ids))
    )
    stand_ins(tmp_path / "images", [f"{image}.jpg" for image in ids])
    dataset = load(f"ava={tmp_path}")
    assert by_name(dataset)[f"{ids[2]}.jpg"] == 7 and sizes(dataset) == (27, 3, 10)
    assert dataset.left_out == {"image missing": 230_686 + 4_692 - 40}
    (tmp_path / "AVA-split.json").unlink()
    assert "seeded" in load(f"ava={tmp_path}").differs[0]
    write(tmp_path / "AVA-split.json", "[]")
    with pytest.raises(RankvizError, match="train_id"):
        load(f"ava={tmp_path}")


def test_qnrf_counts_heads_and_damaged_files(tmp_path):
    for split in ("Train", "Test"):
        for count in range(1, 13):
            write(tmp_path / split / f"img_{count:04}.jpg")
            savemat(tmp_path / split / f"img_{count:04}_ann.mat", {"annPoints": np.ones((count, 2))})
    write(tmp_path / "Train" / "img_0001_ann.mat", "damaged")
    (tmp_path / "Test" / "img_0002.jpg").unlink()
    dataset = load(f"ucf-qnrf={tmp_path}")
    assert by_name(dataset) == {f"img_{count:04}.jpg": count for count in range(1, 13)}
    assert dataset.left_out == {"unusable label": 1, "image missing": 1}


def rotation(about, degrees):
    c, s = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    x, y = [[1, 0, 0], [0, c, -s], [0, s, c]], [[c, 0, s], [0, 1, 0], [-s, 0, c]]
    return np.array({"x": x, "y": y, "z": [[c, -s, 0], [s, c, 0], [0, 0, 1]]}[about])


@pytest.mark.parametrize("angle, step, flip_sign", [("pitch", 10, 1), ("yaw", -15, -1), ("roll", -5, -1)])
def test_biwi_angles(tmp_path, angle, step, flip_sign):
    for sequence in ("01", "03", "11"):
        for frame in range(4):
            matrix = rotation("z", 5 * frame) @ rotation("y", 15 * frame) @ rotation("x", 10 * frame)
            text = "\n".join(" ".join(map(str, row)) for row in matrix.T) + "\n\n1 2 900\n"
            write(tmp_path / "hpdb" / sequence / f"frame_{frame:05}_pose.txt", text)
            write(tmp_path / "hpdb" / sequence / f"frame_{frame:05}_rgb.png")
    write(tmp_path / "hpdb" / "01" / "frame_00009_rgb.png")
    dataset = load(f"biwi-{angle}={tmp_path}")
    assert dataset.labels == pytest.approx([step * frame for frame in range(4)] * 3)
    assert [Path(dataset.files[rows[0]]).parent.name for rows in parts(dataset.folds[0])] == [
        "01",
        "11",
        "03",
    ]
    assert dataset.flip_sign == flip_sign and dataset.left_out == {"unusable label": 1}


def test_morph_by_person_or_by_lists(tmp_path):
    photos = [f"{person:06}_0{shot}F{20 + person}.JPG" for person in range(20) for shot in range(2)]
    stand_ins(tmp_path / "images", photos)
    dataset = load(f"morph-ii={tmp_path}")
    assert by_name(dataset)["000012_01F32.JPG"] == 32
    assert sum(len({name[:6] for name in part}) for part in members(dataset)) == 20
    for split, listed in (("train", photos[:30]), ("val", photos[30:]), ("test", photos[30:])):
        write(tmp_path / "data_list" / f"{split}.txt", "".join(f"{name} {name[-6:-4]}\n" for name in listed))
    for spec in (
        f"morph-ii={tmp_path / 'images'}",
        f"list={tmp_path / 'data_list'}",
        *find_datasets(tmp_path),
    ):
        dataset = load(spec)
        assert sizes(dataset) == (27, 3, 10) and "val.txt" in dataset.differs[0]


def test_lists_with_folds_spaces_and_several_labels(tmp_path):
    lines = [f"my photo {index}.jpg 0 {index} 99" for index in range(20)]
    stand_ins(tmp_path / "images", [f"my photo {index}.jpg" for index in range(20)])
    for fold in (0, 1):
        write(tmp_path / f"fold{fold}" / "train.txt", "\n".join(lines[fold::2]))
        write(tmp_path / f"fold{fold}" / "test.txt", "\n".join(lines[1 - fold :: 2]))
    dataset = load(f"list={tmp_path}")
    assert len(dataset.folds) == 2 and by_name(dataset)["my photo 7.jpg"] == 7
    assert load(f"image-aesthetics={tmp_path}").files == dataset.files


def test_image_aesthetics_has_five_seeded_folds(tmp_path):
    lines = "".join(f"{index}\turban\t1,{1 + index % 5},5\n" for index in range(51))
    write(tmp_path / "beauty-icwsm15-dataset.tsv", "#flickr_photo_id\tcategory\tbeauty_scores\n" + lines)
    stand_ins(tmp_path / "urban", names(50))
    dataset = load(f"image-aesthetics={tmp_path}")
    assert sorted(np.concatenate([fold.test for fold in dataset.folds])) == list(range(50))
    assert by_name(dataset)["3.jpg"] == 4 and dataset.left_out == {"image missing": 1}


def test_sample(clip_workspace):
    dataset = load_dataset("sample", clip_workspace)
    assert (dataset.attribute, dataset.spec) == ("sharpness", "sample") and not dataset.left_out


def test_label_file_without_photos(tmp_path):
    file = write(tmp_path / "a=b.csv", "path,label\n" + "".join(f"{i}.jpg,{i}\n" for i in range(100)))
    with pytest.raises(RankvizError, match="None of the photos"):
        load(file)
    dataset = load(file, require_files=False)
    assert dataset.name == "a=b" and sizes(dataset) == (70, 10, 20)
    assert dataset.files[0] == str(tmp_path / "0.jpg")


@pytest.mark.parametrize("name", [name for name in DATASETS if name != "sample"])
def test_a_missing_data_set_says_where_to_get_it(name, tmp_path):
    (tmp_path / "empty").mkdir()
    for spec in (name, f"{name}={tmp_path / 'empty'}", f"{name}={tmp_path / 'absent'}"):
        with pytest.raises(RankvizError) as error:
            load(spec)
        assert DATASETS[name].where in str(error.value) and DATASETS[name].layout in str(error.value)


@given(st.lists(st.integers(1, 12), min_size=12, max_size=40), st.integers(0, 99), st.sampled_from([1, 3]))
def test_groups_never_straddle(group_sizes, seed, folds):
    groups = np.repeat(np.arange(len(group_sizes)), group_sizes)
    dataset = make_dataset("x", names(len(groups)), range(len(groups)), None, groups, seed, folds=folds)
    for fold in dataset.folds:
        assert sorted(np.concatenate(parts(fold))) == list(range(len(groups)))
        assert sum(len(set(groups[rows])) for rows in parts(fold)) == len(group_sizes)


@pytest.mark.parametrize("splits", [["train"] * 80 + ["test"] * 20, [""] * 100])
def test_the_split_ignores_labels_row_order_and_place(splits):
    dataset = make_dataset("x", names(100), range(100), splits)
    moved = [f"elsewhere/{name}" for name in reversed(names(100))]
    assert members(make_dataset("x", moved, np.sin(range(100)), splits[::-1])) == members(dataset)
    assert members(make_dataset("x", names(100), range(100), splits, seed=1)) != members(dataset)


def test_rows_without_a_split():
    only_test = make_dataset("x", names(50), range(50), ["test"] * 10 + [""] * 40)
    assert sizes(only_test) == (36, 4, 10) and "40" in only_test.differs[0]
    both = make_dataset("x", names(50), range(50), ["test"] * 10 + ["train"] * 30 + [""] * 10)
    assert sizes(both) == (27, 3, 10) and both.left_out == {"no split given": 10}
    assert sizes(make_dataset("x", names(50), range(50), ["train"] * 50)) == (36, 4, 10)


@pytest.mark.parametrize(
    "changes, message",
    [
        ({"labels": [3] * 20}, "the label 3"),
        ({"labels": [1, 2] + [math.nan] * 18}, "2 usable photos .unusable label: 18"),
        ({"labels": [1, 2]}, "20 files but 2 labels"),
        ({"labels": ["tall"] * 20}, "one number"),
        ({"splits": ["holdout"] * 20}, "holdout"),
        ({"groups": ["ann", "bo"] * 10}, "a group is never divided"),
        ({"groups": ["ann"] * 20, "splits": ["train", "test"] * 10}, "group “ann” is in both train and test"),
    ],
)
def test_bad_input_gets_a_message(changes, message):
    with pytest.raises(RankvizError, match=message):
        make_dataset("x", names(20), **{"labels": range(20)} | changes)


def test_importing_stays_light():
    code = (
        "import sys, rankviz.evaluation.datasets; assert not {'torch', 'scipy', 'pandas'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_published_tables_agree_with_each_other():
    means, linear = published.published_table("2"), published.published_table("3")
    encoders = linear.columns[1:]
    for (dataset, *by_method), (_, *by_encoder) in zip(means.rows, linear.rows, strict=True):
        assert dataset in DATASETS
        assert [published.published_srcc(dataset, encoder, "linear") for encoder in encoders] == by_encoder
        for method, mean in zip(means.columns[1:], by_method, strict=True):
            figures = [published.published_srcc(dataset, encoder, method) for encoder in encoders]
            assert np.mean(figures) == pytest.approx(mean, abs=0.0011)
        clips = [
            published.published_srcc(dataset, name, "linear")
            for name in ("clip-rn50", "clip-vit-b32", "clip-convnext-l")
        ]
        assert np.mean(clips) == pytest.approx(published.published_zero_shot(dataset, "linear"), abs=0.001)


def test_published_look_ups():
    assert published.published_srcc("shanghaitech-a", "clip-vit-b32", "mlp") == 0.77
    assert published.published_srcc("utkface", "clip-vit-b32", "ridge") is None
    assert published.published_transfer("shanghaitech-a", "shanghaitech-b") == 0.72
    assert published.published_cosine("utkface", "adience") == 0.36
    assert published.published_zero_shot("hci", "difference") == 0.449
    assert published.published_mae("shanghaitech-b")[2:] == [("linear", 34.7), ("mlp", 29.7)]
    assert published.published_table("O3").rows[-1] == ["yes", "yes", "yes", 66.63, 2.32]


def test_prompt_banks_have_the_papers_sizes():
    for attribute in {source.attribute for source in DATASETS.values()}:
        assert len(set(single_prompts(attribute))) == len(single_prompts(attribute)) == 500
        assert len(set(prompt_pairs(attribute))) == len(prompt_pairs(attribute)) == 100
        assert all(low and high and low != high for low, high in prompt_pairs(attribute))
    with pytest.raises(RankvizError, match="what the labels measure"):
        single_prompts("")
