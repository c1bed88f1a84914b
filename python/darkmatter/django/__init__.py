"""darkmatter as Django's password hasher: a Django app, whose guide is docs/django.md."""
