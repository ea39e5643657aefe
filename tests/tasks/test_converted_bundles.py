import pytest

import evalsite
from evalsite.scoring.files.sources import Source
from evalsite.task_file import read_task_file
from tasks.services.setup.from_file import task_files
from tests.bundles import examples


@pytest.mark.parametrize("bundle", [examples.codabench_bundle, examples.codalab_bundle])
def test_the_service_takes_a_converted_bundle_and_points_to_the_converter(
    bundle, organiser, client, tmp_path
):
    with pytest.raises(evalsite.InputError, match="evalsite task convert"):
        uploads = task_files.sort_uploads(organiser, [Source("bundle.zip", bundle())])
        task_files.create_task_from_file(organiser, *uploads)
    (tmp_path / "bundle.zip").write_bytes(bundle())
    folder = tmp_path / "task"
    source = Source.open(evalsite.convert_bundle(tmp_path / "bundle.zip", folder).task_file)
    named = {path: Source(path, (folder / path).read_bytes()) for path in read_task_file(source).files}
    task = task_files.create_task_from_file(organiser, source, named)
    assert task.phases.count() == 2
    assert "Acc_EN" in task.tracks.get().metrics
    assert client.get(f"/tasks/{task.slug}/").text.count(f'<img src="/tasks/{task.slug}/downloads/') == 2
