"""One test and one benchmark for each op in the generated list."""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_test")
load("//:gen/ops.bzl", "OPS")

# Unfused, so that seeded inputs and references are the same on every target.
TEST_COPTS = [
    "-Wall",
    "-Wextra",
    "-Werror",
    "-ffp-contract=off",
]

def op_tests():
    for op in [op for op in OPS if op.elementwise or op.has_test]:
        cc_test(
            name = op.name,
            srcs = ["//:%s-tests" % op.name] if op.has_test else [],
            copts = TEST_COPTS,
            linkstatic = True,
            deps = ["//:%s-spec" % op.name, "//test/harness:" + ("vector_op" if op.elementwise else "matrix")],
        )

def every_kernel_suite(name, tests):
    """Runs every kernel in few programs, for configs in which each costs much to build and start.

    It leaves out the test.cc of each op on vectors that is not in `tests`.

    Args:
      name: The suite.
      tests: What it holds besides the tests of ops.
    """
    cc_test(
        name = "vector-ops",
        size = "large",
        linkstatic = True,
        tags = ["manual"],
        deps = ["//:all-specs", "//test/harness:vector_op"],
    )
    native.test_suite(
        name = name,
        tags = ["manual"],
        tests = ["vector-ops"] + [op.name for op in OPS if op.has_test and not op.elementwise] + tests,
    )

def op_benchmarks():
    for op in [op for op in OPS if op.elementwise or op.has_bench]:
        cc_binary(
            name = op.name,
            srcs = ["//:%s/bench.cc" % op.folder] if op.has_bench else [],
            copts = TEST_COPTS,
            deps = ["//:%s-spec" % op.name, "//bench:" + ("vector_op" if op.elementwise else "matrix")],
        )
