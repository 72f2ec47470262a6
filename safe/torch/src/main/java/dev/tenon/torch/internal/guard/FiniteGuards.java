package dev.tenon.torch.internal.guard;

import java.util.Map;
import java.util.function.Consumer;

/** Keeps NaN and infinity from the LAPACK routines that crash on them, or never return. */
final class FiniteGuards {
    static final Map<String, Consumer<GuardBuilder>> BY_OPERATOR = Map.of(
            "aten::linalg_eigvals", FiniteGuards::checkEigenvalues,
            "aten::_linalg_eigvals", FiniteGuards::checkEigenvalues,
            "aten::svd", FiniteGuards::checkSingularVectors,
            "aten::linalg_svd", FiniteGuards::checkSingularVectors,
            "aten::_linalg_svd", FiniteGuards::checkSingularVectors,
            "aten::linalg_pinv", FiniteGuards::checkSingularVectors,
            "aten::pinverse", FiniteGuards::checkSingularVectors);

    private FiniteGuards() {}

    private static void checkEigenvalues(GuardBuilder guard) {
        requireFinite(guard, "eigenvalues");
    }

    private static void checkSingularVectors(GuardBuilder outer) {
        Consumer<GuardBuilder> check = guard -> requireFinite(guard, "singular vectors");
        if (outer.has("compute_uv")) {
            outer.when(outer.input("compute_uv"), check);
        } else if (outer.has("hermitian")) {
            outer.when(outer.not(outer.input("hermitian")), check);
        } else {
            check.accept(outer);
        }
    }

    private static void requireFinite(GuardBuilder guard, String result) {
        guard.require(
                guard.isAll(guard.call("aten::isfinite", guard.node().input(0))),
                result + " need a matrix without NaN or infinities");
    }
}
