show_versions: python -m django --version

imports:
  admin: from django.contrib import admin
  forms: from django import forms
  models: from django.db import models
namespaces: [django.db.models, django.db.models.functions, django.forms, django.template]

repairs:
  # Tables are made just before the first query that could need them.
  - pattern: '\A'
    when: '\bdjango\b'
    unless: 'settings\.configure|DJANGO_SETTINGS_MODULE|__future__|run_command'
    says: gave Django settings, an app and an in-memory database
    guess: true
    replacement: |
      def set_up_django():
          import glob, sys, django, django.apps, django.conf, django.db
          script = type("Script", (django.apps.AppConfig,), {"label": "script", "path": "."})
          apps = ["django.contrib." + name for name in ("auth", "contenttypes", "sessions")]
          apps += [path.partition("/")[0] for path in glob.glob("*/models.py")]
          django.conf.settings.configure(
              INSTALLED_APPS=[*apps, script("__main__", sys.modules["__main__"])],
              DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}},
              TEMPLATES=[{"BACKEND": "django.template.backends.django.DjangoTemplates"}],
              SECRET_KEY="x", ALLOWED_HOSTS=["*"], ROOT_URLCONF="__main__",
          )
          django.setup()
          connection, made = django.db.connections["default"], set()
          cursor = connection.cursor

          def with_tables():
              for model in set(django.apps.apps.get_models()) - made:
                  made.add(model)
                  editor = connection.schema_editor(collect_sql=True)
                  editor.deferred_sql = []
                  editor.create_model(model)
                  for statement in editor.collected_sql:
                      cursor().execute(statement)
              return cursor()

          connection.cursor = with_tables

      set_up_django()
