from prometheus_client.parser import text_string_to_metric_families
from werkzeug.test import Client

from backend.label_studio.payloads import News
from backend.web.server import whole_site


def figures(client, environment):
    reply = client.get("/metrics", headers={"Authorization": f"Bearer {environment.password()}"})
    assert (reply.status_code, reply.mimetype) == (200, "text/plain")
    return {
        (sample.name.removeprefix("surelabel_"), *sorted(sample.labels.values())): sample.value
        for family in text_string_to_metric_families(reply.text)
        for sample in family.samples
    }


def test_every_web_process_reports_what_redis_holds(stranger, environment, redis, stage):
    store = stage(budget=1000, price=2).store
    store.post(News.ANSWER)
    store.save_problem("refit", "It failed.")
    found, summary = figures(stranger, environment), store.summary()

    assert {key[2]: value for key, value in found.items() if key[0] == "tasks"} == summary.statuses
    assert sum(summary.statuses.values()) == 80
    assert (found["answers", "7"], found["budget", "7"]) == (summary.answers, 1000)
    assert found["spent", "7"] == summary.money.spent >= 60 * 3 * 2
    assert found["queued_tasks", "7", "annotator"] + found["queued_tasks", "7", "reviewer"] == sum(
        map(len, store.holds().values())
    )
    assert (found["problem", "7", "refit"], found["problem", "7", "router"]) == (1, 0)
    assert (found["events_waiting", "7"], found["refits_total", "7"]) == (1, 1)
    assert (found["routed", "7"], found["processes", "router"]) == (0, 0)
    assert figures(Client(whole_site(redis, environment)), environment) == found


def test_it_takes_the_dashboards_password_in_either_form(stranger, environment):
    assert stranger.get("/metrics", auth=("prometheus", environment.password())).status_code == 200
    assert stranger.get("/metrics", auth=("prometheus", environment.secret())).status_code == 401
