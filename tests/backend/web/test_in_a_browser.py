import threading

import pytest
from playwright.sync_api import expect
from werkzeug.serving import make_server


@pytest.fixture
def address(site):
    server = make_server("127.0.0.1", 0, site, threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.port}"
    server.shutdown()


def test_a_lead_logs_in_on_a_phone_and_settles_a_task_while_answers_arrive(browser, address, environment, stage):
    scene, page, faults = stage(answered=0), browser.new_page(viewport={"width": 360, "height": 700}), []
    page.clock.install()
    page.goto(address)
    page.on("console", lambda message: faults.append(message.text))  # where a breach of the content policy shows
    page.on("pageerror", faults.append)
    page.get_by_label("Password").fill(environment.password())
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Tasks", exact=True).click()
    page.get_by_label("Task ID").fill("5")
    page.keyboard.press("Enter")
    page.get_by_label("dog").check()

    scene.answer(slice(None), answers=3, checks=25)
    scene.publish()
    page.clock.fast_forward(5000)
    expect(page.locator("#votes")).to_contain_text("★")
    expect(page.get_by_label("dog")).to_be_checked()
    page.get_by_role("button", name="Settle").click()
    expect(page.locator("#verdict")).to_contain_text("You settled it as dog")

    for name in ("Overview", "Accuracy", "People", "Tasks", "Settings"):
        page.get_by_role("navigation", name="Project").get_by_role("link", name=name).click()
        expect(page).to_have_title(f"{name} · Pets · Surelabel")
        page.wait_for_load_state()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert faults == []
