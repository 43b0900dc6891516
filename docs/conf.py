"""Build the manual with: sphinx-build --fail-on-warning docs docs/_build"""

import atexit
import shutil
import tempfile
from pathlib import Path

from docutils.utils import get_source_line

import sksignal

project = "sksignal"
author = "The sksignal developers"
copyright = "2027, the sksignal developers"
release = sksignal.__version__

extensions = [
    "myst_parser",
    "numpydoc",
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "sphinx_gallery.gen_gallery",
]
exclude_patterns = ["_build"]
html_theme = "furo"
default_role = "py:obj"

myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3

autodoc_typehints = "none"
autodoc_default_options = {
    "members": True,
    "inherited-members": "BaseEstimator,Pipeline,TransformerMixin",
    "exclude-members": "set_fit_request,set_score_request,get_metadata_routing",
}
templates_path = ["_templates"]
numpydoc_show_class_members = False

# The gallery runs each example in its own folder, and some of them write files.
here, examples = Path(__file__).parent, tempfile.mkdtemp()
shutil.copytree(here.parent / "examples", examples, dirs_exist_ok=True)
atexit.register(shutil.rmtree, examples)

sphinx_gallery_conf = {
    "examples_dirs": examples,
    "default_thumb_file": str(here / "images" / "evidence.png"),
    "gallery_dirs": "gallery",
    "filename_pattern": r"\.py$",
    "nested_sections": False,
    "within_subsection_order": "FileNameSortKey",
    "abort_on_example_error": True,
    "download_all_examples": False,
}


def unlink_inherited(app, env, node, text):
    """Inherited docstrings refer to labels in scikit-learn's own manual."""
    return text if "docstring of sklearn." in str(get_source_line(node)) else None


def setup(app):
    app.connect("missing-reference", unlink_inherited)
