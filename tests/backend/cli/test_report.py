from backend.cli.report import accuracy_lines, annotator_lines, status_line

UNVERIFIED = {
    "verified": False,
    "estimate": None,
    "low": None,
    "high": None,
    "checks": 12,
    "checks_needed": 18,
    "unverified_tasks": 500,
    "reachable": None,
}
VERIFIED = UNVERIFIED | {
    "verified": True,
    "estimate": 0.8,
    "low": 0.7,
    "high": 0.875,
    "checks": 60,
    "unverified_tasks": 0,
}


def test_unverified_accuracy_says_what_would_verify_it():
    (line,) = accuracy_lines(UNVERIFIED, 0.95)
    assert "unverified" in line
    assert "18 more spot checks" in line


def test_verified_accuracy_comes_with_its_interval():
    assert accuracy_lines(VERIFIED, 0.995) == [
        "Accuracy: 80.0% (95% interval 70.0% to 87.5%), from 60 spot checks; the target is 99.5%."
    ]


def test_unchecked_tasks_and_a_target_out_of_reach_are_told():
    _, unchecked, out_of_reach = accuracy_lines(VERIFIED | {"unverified_tasks": 1200, "reachable": 0.82}, 0.95)
    assert "1,200 tasks" in unchecked
    assert "cannot reach the target of 95%; it can reach about 82%" in out_of_reach


def test_status_line():
    assert status_line({"open": 1, "review": 0, "certain": 1200}) == "1,201 tasks: 1,200 certain, 1 open"
    assert status_line({}) == "No tasks"


def test_a_crowd_is_shown_by_its_best_and_worst():
    report = {"accuracy_low": 0.1, "accuracy_high": 0.9, "confidence_reading": "informative", "reason": "at chance"}
    reports = [report | {"answers": n, "accuracy": n / 25, "stopped": n == 1} for n in range(21)]
    lines = annotator_lines([f"w{n}\x1b" for n in range(21)], reports, has_confidence=False)
    assert " ".join(line.split()[0] for line in lines[1:]) == "w20 w19 w18 w17 w16 w15 ... w6 w5 w4 w3 w2 w1"
    assert (lines[7], lines[-1]) == ("... 8 more", "w1               1  4% (10% to 90%)      stopped: at chance")
