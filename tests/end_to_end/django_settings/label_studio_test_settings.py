"""Label Studio's own settings, with a race that tests can force, and without its check for a newer release."""

from core.settings import base
from django.db.models.signals import pre_save

base.LATEST_VERSION_CHECK = False  # older releases have no variable for it

from core.settings.base import *  # noqa: E402, F403  (the check reads them while the next line runs)
from core.settings.label_studio import *  # noqa: E402, F403


def delete_flagged_task(sender, instance, update_fields, **_):
    """Delete a task that has the data field `delete_during_patch`, between a PATCH's read and its save."""
    if sender.__name__ == "Task" and instance.pk and not update_fields and instance.data.get("delete_during_patch"):
        sender.objects.filter(pk=instance.pk).delete()


pre_save.connect(delete_flagged_task)
