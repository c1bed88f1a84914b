"""Widens the user model's password column, which at 128 characters is too narrow for a record."""

import copy

from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations, router
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from darkmatter.django.apps import COLUMN_WIDTH, narrow_password_field


def widen(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    field = narrow_password_field(apps)
    if field is None or editor.connection.vendor == "sqlite":  # SQLite ignores widths.
        return
    if router.allow_migrate_model(editor.connection.alias, field.model):
        wide = copy.copy(field)
        wide.max_length = COLUMN_WIDTH
        editor.alter_field(field.model, field, wide)


class Migration(migrations.Migration):
    dependencies = [migrations.swappable_dependency(settings.AUTH_USER_MODEL)]
    # Going back leaves the column wide, since it may hold records by then. MySQL cannot alter a
    # table inside a transaction.
    operations = [migrations.RunPython(widen, migrations.RunPython.noop, atomic=False)]
