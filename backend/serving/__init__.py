"""The processes behind `surelabel serve`."""
