from browser import visit


def test_errors_and_requests_are_seen(tmp_path):
    page = tmp_path / "noisy.html"
    page.write_text('<img src="beside.png"><script>console.error("said"); missing()</script>')
    with visit(page) as seen:
        assert seen.requests == [(tmp_path / "beside.png").as_uri()]
        assert "said" in seen.errors
        assert any("missing is not defined" in error for error in seen.errors)
