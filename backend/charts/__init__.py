"""Charts as inline SVG, for the dashboard and for reports. They need `style.css`, and no script."""
