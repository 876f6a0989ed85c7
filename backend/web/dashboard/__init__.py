"""The dashboard: pages made on the server, with one small script that keeps them fresh."""
