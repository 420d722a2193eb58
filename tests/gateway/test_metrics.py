import shutil
from types import SimpleNamespace

from npcforge_gateway.metrics import Metrics


def test_a_full_disk_begins_no_series_and_stops_none(tmp_path, monkeypatch):
    (metrics := Metrics()).count_error(404)
    with monkeypatch.context() as full:
        full.setenv("PROMETHEUS_MULTIPROC_DIR", str(tmp_path))
        full.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=0))
        metrics.count_error(404)
        metrics.count_error(503)
    metrics.count_error(503)
    page = metrics.page()[0].decode()
    assert 'errors_total{code="404"} 2.0' in page
    assert 'errors_total{code="503"} 1.0' in page
