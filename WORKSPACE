# For Bazel 4 to 7 without Bzlmod; downloads nothing. Newer versions read MODULE.bazel.
workspace(name = "kiln")

load("//third_party:builtin_rules.bzl", "use_builtin_rules")
load("//third_party:repositories.bzl", "source_repositories")

use_builtin_rules()

source_repositories()
