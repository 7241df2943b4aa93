# From the repository's root: conda env create -f environment.yml
name: ssnkit
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - bokeh>=3.8
  - ipykernel>=6.29.5
  - jinja2>=3.1
  - jupyterlab>=4.2
  - latex2mathml>=3.77
  - markdown-it-py>=3.0
  - matplotlib-base>=3.10
  - mdit-py-plugins>=0.4
  - nbconvert>=7.16
  - nbformat>=5.10
  - numba>=0.61
  - numpy>=2.0
  - pandas>=2.2.3
  - papermill>=2.6
  - pillow>=10.4
  - pooch>=1.8.2
  - pyarrow>=17
  - pydantic>=2.9
  - python-calamine>=0.3
  - python-igraph>=0.11.8
  - pyyaml>=6.0.1
  - rdata>=1.0
  - rich>=13.9
  - scikit-learn>=1.6
  - scipy>=1.14
  - seaborn>=0.13.2
  - statsmodels>=0.14.4
  - threadpoolctl>=3.5
  - tqdm>=4.66
  - typer>=0.16
  - pip
  - pip:
      - --editable .
