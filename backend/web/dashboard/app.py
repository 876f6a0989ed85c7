"""The dashboard's application."""

from flask import Flask, Response, make_response, render_template
from jinja2 import StrictUndefined
from werkzeug.exceptions import HTTPException

from backend.charts.draw import stylesheet
from backend.web.dashboard import forms, login, pages, pictures, wording
from backend.web.replies import explain_errors
from backend.web.site import Site
from strategies import savings


def create_dashboard(site: Site) -> Flask:
    app = site.application(__name__)
    app.url_map.strict_slashes = False  # its redirect would name the host, which a proxy may have changed
    app.jinja_options = {"undefined": StrictUndefined}
    app.jinja_env.globals |= {"pictures": pictures, "wording": wording, "savings": savings, "zip": zip}
    app.jinja_env.filters |= wording.FILTERS
    login.require_login(app, site)
    app.register_blueprint(pages.routes)
    app.register_blueprint(forms.routes)
    explain_errors(app, _as_page)

    @app.get("/static/charts.css")
    def charts_style() -> Response:
        return Response(stylesheet(), mimetype="text/css")

    return app


def _as_page(error: HTTPException) -> Response:
    return make_response(render_template("error.html", error=error))
