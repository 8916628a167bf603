import pytest

from benchmarks.damage import has_broken_marks, has_seam

SYSTEMS = ["We saw the red car, at 1,500 m.", "They saw the red van"]


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("we saw the red van", False),
        ("We saw the van", True),
        ("They saw the red", True),
        ("We saw the red car, at 1, 500 m.", True),
    ],
)
def test_a_seam_is_a_short_run_that_no_system_has(output, expected):
    assert has_seam(output, SYSTEMS) == expected


@pytest.mark.parametrize(
    ("output", "expected"), [("„Ja“ (so)", False), ("1) Ja", False), ('„Ja"', True), ("„Ja“ (so", True)]
)
def test_marks_are_broken_only_in_a_way_that_no_system_s_are(output, expected):
    assert has_broken_marks(output, ['"Ja"', "1) Ja"]) == expected
