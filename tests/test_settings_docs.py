import yaml
from settings_docs import ROOT, generated_files

from ovos_skill_agent.settings import Settings, parse_settings


def test_the_generated_files_match_the_settings_model():
    for path, text in generated_files().items():
        assert path.read_text("utf-8") == text, "run: python scripts/settings_docs.py"


def test_a_form_saved_untouched_gives_the_defaults():
    form = yaml.safe_load((ROOT / "settings_meta.yaml").read_text("utf-8"))
    sections = form["skillMetadata"]["sections"]
    saved = {field["name"]: field["value"] for section in sections for field in section["fields"]}
    assert list(saved) == list(Settings.model_fields)
    settings, problems = parse_settings(saved, system_access=False)
    assert not problems
    assert settings.model_dump() == Settings().model_dump()
