#!/usr/bin/env bash
# Make .venv-ros at the root: a real rclpy for the node's tests. Does nothing if that is up to date.
# These builds are a third party's, for Linux on x86-64. They restart Python at each start, so they
# get an environment of their own. Use your ROS installation for anything but the tests.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

pins=scripts/ros2/test-requirements.txt
cmp --silent "$pins" .venv-ros/installed && exit 0
scripts/setup.sh
.venv/bin/python -m venv --clear .venv-ros
.venv-ros/bin/python -m pip install --quiet --disable-pip-version-check \
    --only-binary :all: --no-deps --requirement "$pins"
cp "$pins" .venv-ros/installed
