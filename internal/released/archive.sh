#!/usr/bin/env bash
# Writes testdata/release.zip: the library's source at the released commit, without
# tests. It needs a clone that has that commit.
set -euo pipefail
cd "$(dirname "$0")/../.."

readonly release=7c6cde8
git archive --format=zip -9 -o internal/released/testdata/release.zip "$release" -- \
	types sqlx gormplugin jsonx suidhttp conformance ':!*_test.go'
