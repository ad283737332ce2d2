# Builds the wheels and the archive for a tag, and keeps them with the run. It publishes nothing.
name: Release files

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheels:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Check that the tag is the project's version
        if: github.ref_type == 'tag'
        run: grep --fixed-strings "project(kernelpack VERSION ${GITHUB_REF_NAME#v} " CMakeLists.txt
      - name: Build
        run: make wheel
      # As root, since the runner keeps other users from making namespaces.
      - name: Try them on a bare system with glibc 2.28
        run: |
          sudo apt-get update
          sudo apt-get install -y bubblewrap
          sudo build-wheel/tools/bin/python -m pytest tests/wheel/check_bare_system.py
      - uses: actions/upload-artifact@v4
        with:
          name: kernelpack-${{ github.run_number }}
          path: dist/
          if-no-files-found: error
          compression-level: 0
