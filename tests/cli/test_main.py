from blender_animator.cli.main import with_wildcards_expanded


def test_wildcards_are_expanded_as_a_shell_would(tmp_path):
    takes = tmp_path / "takes [old]"
    takes.mkdir()
    for name in ("walk.bvh", "run.bvh", "notes.txt"):
        (takes / name).touch()
    words = ["export", str(takes / "*.bvh"), str(takes / "*.fbx"), "--name", "Who?"]
    assert with_wildcards_expanded(words) == ["export", str(takes / "run.bvh"), str(takes / "walk.bvh"), *words[2:]]
