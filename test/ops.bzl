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
            srcs = ["//:src/%s/test.cc" % op.name] if op.has_test else [],
            copts = TEST_COPTS,
            linkstatic = True,
            deps = ["//:%s-spec" % op.name, "//test/harness:" + ("vector_op" if op.elementwise else "matrix")],
        )

def op_benchmarks():
    for op in [op for op in OPS if op.elementwise or op.has_bench]:
        cc_binary(
            name = op.name,
            srcs = ["//:src/%s/bench.cc" % op.name] if op.has_bench else [],
            copts = TEST_COPTS,
            deps = ["//:%s-spec" % op.name, "//bench:" + ("vector_op" if op.elementwise else "matrix")],
        )
