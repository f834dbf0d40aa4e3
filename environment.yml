# From this folder: conda env create -f environment.yml
name: toolcall-lessons
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - ipywidgets>=8
  - jupyterlab>=4.2
  - matplotlib-base>=3.8
  - pip
  - pip:
      - --editable .
