import re
from datetime import timedelta

import pytest
from redis import Redis
from redis.backoff import NoBackoff
from redis.retry import Retry
from werkzeug.test import Client

from backend.store.logins import issue_code
from backend.web.server import whole_site

HOME = "/dashboard/projects"
PAUSE = {"person": "simulated-1@example.com"}


def token_of(client):
    return re.search(r'name="token" value="(.+?)"', client.get(HOME).text)[1]


def get_cookie(client):
    return client.get_cookie("surelabel-9090", path="/dashboard")


def copy_session(client, site):
    copy, cookie = Client(site), get_cookie(client)
    copy.set_cookie(cookie.key, cookie.value, path="/dashboard")
    return copy


def log_in(client, environment):
    return client.post("/dashboard/login", data={"password": environment.password()})


def log_out(client):
    return client.post("/dashboard/logout", data={"token": token_of(client)})


def test_neither_a_stranger_nor_the_webhooks_secret_opens_any_route(site, stranger, environment, stage):
    store, secret = stage().store, environment.secret()
    before, tried = store.revision(), 0
    for mount, app in site.app.mounts.items():
        for rule in app.url_map.iter_rules():
            if rule.rule.startswith("/static"):
                continue
            path = mount + re.sub("<.+?>", "7", rule.rule)
            for method in rule.methods:
                for how in ({}, {"auth": ("surelabel", secret)}, {"headers": {"Authorization": f"Bearer {secret}"}}):
                    reply = stranger.open(path, method=method, data={"password": secret}, **how)
                    assert reply.status_code == 401 or (rule.rule, method) == ("/login", "OPTIONS"), (method, path)
                    assert "Pets" not in reply.text
                    tried += 1
    assert tried > 100
    assert store.revision() == before


def test_the_password_opens_no_route_of_label_studios_and_a_login_not_the_api(lead, environment):
    assert lead.post("/webhook", auth=("surelabel", environment.password())).status_code == 401
    lead.set_cookie("surelabel-9090", lead.get_cookie("surelabel-9090", path="/dashboard").value)
    assert lead.get("/api/projects").status_code == 401
    assert lead.get("/api/projects", auth=("surelabel", environment.password())).status_code == 401


def test_a_login_leads_back_to_the_page_and_ends_with_logout_or_a_new_password(stranger, environment, redis, tmp_path):
    page = "/projects/7/tasks?status=review"
    assert f'name="back" value="{page}"' in stranger.get(f"/dashboard{page}").text
    reply = stranger.post("/dashboard/login", data={"password": environment.password() + "\n", "back": page})
    assert reply.location == f"/dashboard{page}"
    cookie = stranger.get_cookie("surelabel-9090", path="/dashboard")
    assert (cookie.http_only, cookie.same_site, cookie.secure) == (True, "Lax", False)
    stranger.post("/dashboard/logout", data={"token": token_of(stranger)})
    assert stranger.get(HOME).status_code == 401

    later = Client(whole_site(redis, environment.model_copy(update={"surelabel_data_dir": tmp_path})))
    later.set_cookie(cookie.key, cookie.value)
    assert later.get(HOME).status_code == 401


@pytest.mark.parametrize("back", ["//example.com", "https://example.com", "/projects/../../x", "/projects/7\n"])
def test_a_login_leads_nowhere_else(stranger, environment, back):
    reply = stranger.post("/dashboard/login", data={"password": environment.password(), "back": back})
    assert reply.location == "/dashboard/"


def test_a_link_logs_in_once(site, redis):
    link, first, second = f"/dashboard/login?code={issue_code(redis)}", Client(site), Client(site)
    assert "No project is connected" in first.get(link, follow_redirects=True).text
    assert "has been used" in second.get(link).text
    assert second.get(HOME).status_code == 401


def test_a_form_needs_the_token_of_its_own_login(lead, stranger, environment, stage):
    store = stage().store
    stranger.post("/dashboard/login", data={"password": environment.password()})
    for token in ({}, {"token": ""}, {"token": token_of(stranger)}):
        assert lead.post("/dashboard/projects/7/pause", data=PAUSE | token).status_code == 403
    assert store.settings().decisions.paused == []
    lead.post("/dashboard/projects/7/pause", data=PAUSE | {"token": token_of(lead)})
    assert store.settings().decisions.paused == [2]


def test_behind_a_proxy_every_address_has_the_prefix(stranger, environment, stage):
    stage()
    proxy = {"X-Forwarded-Prefix": "/tools/sure", "X-Forwarded-Proto": "https"}
    assert stranger.get("/", headers=proxy).location == "dashboard/"
    reply = stranger.post("/dashboard/login", data={"password": environment.password()}, headers=proxy)
    cookie = stranger.get_cookie("surelabel-9090", path="/tools/sure/dashboard")
    assert (reply.location, cookie.secure) == ("/tools/sure/dashboard/", True)
    stranger.set_cookie(cookie.key, cookie.value)
    page = stranger.get("/dashboard/projects/7", headers=proxy)
    addresses = re.findall(r'(?:href|src|action)="([^#].*?)"', page.text)
    assert len(addresses) > 10
    assert all(address.startswith("/tools/sure/dashboard/") for address in addresses)
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]


def test_logout_revokes_a_copied_cookie_in_every_process(lead, stranger, site, redis, environment, stage):
    store, token = stage(budget=500).store, token_of(lead)
    copies = [copy_session(lead, site), copy_session(lead, whole_site(redis, environment))]
    log_in(stranger, environment)
    assert [copy.get(HOME).status_code for copy in copies] == [200, 200]
    log_out(lead)
    for copy in copies:
        assert copy.post("/dashboard/projects/7/settings", data={"token": token, "budget": 1}).status_code == 401
        page = copy.get("/dashboard/login")
        assert (page.status_code, "Log out" in page.text) == (401, False)
    assert store.settings().options.budget == 500
    assert stranger.get(HOME).status_code == 200


@pytest.mark.parametrize("is_revoked", [True, False])
def test_a_login_adopts_nothing_from_the_supplied_cookie(lead, site, environment, is_revoked):
    old_token, victim, copy = token_of(lead), copy_session(lead, site), copy_session(lead, site)
    if is_revoked:
        log_out(lead)
    log_in(victim, environment)
    assert token_of(victim) != old_token
    assert copy.get(HOME).status_code == 401


def test_a_cookie_without_a_session_id_needs_a_new_login(site, stranger, environment):
    dashboard = site.app.mounts["/dashboard"]
    cookie = dashboard.session_interface.get_signing_serializer(dashboard).dumps({"_permanent": True, "token": "old"})
    stranger.set_cookie("surelabel-9090", cookie, path="/dashboard")
    assert stranger.get(HOME).status_code == 401
    assert stranger.post("/dashboard/logout", data={"token": "old"}).status_code == 401
    log_in(stranger, environment)
    assert token_of(stranger) != "old"


def test_sessions_are_stored_hashed_expire_and_end_when_redis_is_lost(lead, site, redis):
    dashboard = site.app.mounts["/dashboard"]
    session = dashboard.session_interface.get_signing_serializer(dashboard).loads(get_cookie(lead).value)
    (key,) = redis.keys()
    assert session["id"].encode() not in key + redis.get(key)
    assert redis.ttl(key) == pytest.approx(timedelta(days=7).total_seconds(), abs=60)
    assert lead.get(HOME).status_code == 200
    redis.flushall()
    assert lead.get(HOME).status_code == 401


def test_without_redis_nobody_gets_in_and_logout_says_that_it_failed(lead, environment, tmp_path):
    unreachable = Redis(unix_socket_path=str(tmp_path / "absent"), retry=Retry(NoBackoff(), 0))
    offline_site = whole_site(unreachable, environment)
    client, anonymous_client = copy_session(lead, offline_site), Client(offline_site)
    page = client.get(HOME)
    assert (page.status_code, "cannot read its store" in page.text) == (503, True)
    reply = client.post("/dashboard/logout", data={"token": token_of(lead)})
    assert (reply.status_code, "You are still logged in" in reply.text) == (503, True)
    assert get_cookie(client).value == get_cookie(lead).value  # the retry needs it
    assert anonymous_client.get(HOME).status_code == 401
    assert (log_in(anonymous_client, environment).status_code, get_cookie(anonymous_client)) == (503, None)
