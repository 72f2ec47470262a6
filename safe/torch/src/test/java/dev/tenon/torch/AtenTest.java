package dev.tenon.torch;

import static dev.tenon.torch.Aten.keyword;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tenon.DType;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.testing.ChildJvm;
import dev.tenon.testing.LeakCheck;
import dev.tenon.testing.Soak;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.bytedeco.javacpp.PointerScope;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class AtenTest {
    private static final Tensor VALUES = Tensor.of(new float[] {1, 2, 3, 4, 5, 6}, 2, 3);
    private static final NamedTensor NC = NamedTensor.of(VALUES, "N", "C");

    @Test
    void anOperatorMayBeNamedWithItsNamespaceOrOverload() {
        for (String name : List.of("neg", "aten::neg", "neg.default")) {
            assertThat(Aten.call(name, VALUES).tensor().toFloatArray()).containsExactly(-1, -2, -3, -4, -5, -6);
        }
        assertThat(Aten.schemas("add.Scalar")).singleElement().asString().contains("Scalar other");
        assertThat(Aten.operators())
                .hasSizeGreaterThan(1400)
                .contains("linalg_svd", "_softmax")
                .isSorted();
    }

    @Test
    void anUnknownNameGetsTheNearest() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Aten.call("sofmax", NC))
                .withMessageContaining("[softmax");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Aten.call("add.Tenser", NC, NC))
                .withMessageContaining("did you mean 'Tensor'");
        assertThatIllegalArgumentException().isThrownBy(() -> Aten.call("no such::thing"));
    }

    @Test
    void argumentsThatFitNoOverloadAreShownBesideTheSchemas() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Aten.call("sum", NC, 1, keyword("keepdims", true)))
                .withMessageStartingWith("sum can't take (float32[2, 3], 1, 'keepdims'=true)")
                .withMessageContaining("bool keepdim=False");
        for (Object wrong : Arrays.asList(null, "text", 1, List.of(VALUES), Tensor.scalar("text"), new Object())) {
            assertThatIllegalArgumentException().isThrownBy(() -> Aten.call("relu", wrong));
        }
        assertThatIllegalArgumentException().isThrownBy(() -> Aten.call("sum", NC, 1, keyword("dim", 0)));
    }

    @Test
    void takesArraysListsAndNone() {
        assertThat(Aten.call("reshape", VALUES, new long[] {3, -1}).tensor()).isEqualTo(VALUES.reshape(3, 2));
        assertThat(Aten.call("index", VALUES, Arrays.asList(null, Tensor.of(new long[] {2})))
                        .tensor())
                .isEqualTo(Tensor.of(new float[] {3, 6}, 2, 1));
        assertThat(Aten.call("einsum", "ij->j", new Tensor[] {VALUES}).tensor())
                .isEqualTo(Tensor.of(new float[] {5, 7, 9}));
    }

    @Test
    void severalResultsNeedTheirOwnMethod() {
        assertThat(Aten.tensors("unbind", NC, "C")).hasSize(3);
        assertThat(Aten.tensors("max", NC, "C").get(1).tensor()).isEqualTo(Tensor.of(new long[] {2, 2}));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Aten.call("max", NC, "C"))
                .withMessageContaining("Aten.tensors");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Aten.tensors("numel", NC))
                .withMessageContaining("Aten.results");
    }

    @Test
    void anOperatorThatWorksInPlaceLeavesItsArgumentAlone() {
        assertThat(Aten.call("zero_", NC).tensor()).isEqualTo(Tensor.zeros(DType.FLOAT32, 2, 3));
        assertThat(NC.tensor().toFloatArray()).containsExactly(1, 2, 3, 4, 5, 6);
    }

    @Test
    void viewsAndLazyConjugatesHaveTheirValues() {
        assertThat(Aten.call("t", NC).tensor().toFloatArray()).containsExactly(1, 4, 2, 5, 3, 6);
        Tensor number = Tensor.ofComplex(new double[] {1, 2}, 1).reshape();
        assertThat(Aten.call("item", Aten.call("conj", number)).tensor().toDoubleArray())
                .containsExactly(1, -2);
        assertThat(Aten.call("full", List.of(1), number).tensor().toFloatArray())
                .containsExactly(1, 2);
    }

    @Test
    void impossibleShapesAreRefusedAtOnce() {
        for (List<Long> shape :
                List.of(List.of(-2L), List.of(1L << 40), List.of(1L << 62, 4L), Collections.nCopies(300, 1L))) {
            assertThatIllegalArgumentException().isThrownBy(() -> Aten.call("zeros", shape));
        }
    }

    @Test
    void worksAfterTheCallersPointerScopeCloses() {
        NamedTensor inside;
        try (PointerScope scope = new PointerScope()) {
            inside = Aten.call("cumprod", NC, "C");
        }
        assertThat(inside.tensor().toFloatArray()).containsExactly(1, 2, 6, 4, 20, 120);
        assertThat(Aten.call("cumprod", NC, "C")).isEqualTo(inside);
    }

    @Test
    void threadsGetTheirOwnResults() {
        IntStream.range(0, 2000)
                .parallel()
                .forEach(i -> assertThat(Aten.call("mul", NC, i).sum().tensor()).isEqualTo(Tensor.scalar(21f * i)));
    }

    @Test
    void whatWouldCrashLibtorchIsRefused() {
        ChildJvm.of(Careless.class).run().assertSuccess();
    }

    @Test
    @Tag("soak")
    void namedOperatorsLeaveTheProcessNoLarger() {
        System.out.print(LeakCheck.jvm(Repeated.class).run().assertSuccess().stdout());
    }

    /** Each of these calls ends a process that passes it on unchecked. */
    static final class Careless {
        public static void main(String[] arguments) {
            Tensor lowest = Tensor.of(new long[] {Long.MIN_VALUE});
            Tensor empty = Tensor.zeros(DType.FLOAT32, 0);
            Tensor indices = Tensor.of(new long[] {100});
            refused("div", lowest, -1, keyword("rounding_mode", "trunc"));
            refused(
                    "div",
                    Tensor.of(new int[] {Integer.MIN_VALUE}),
                    Tensor.scalar(-1L),
                    keyword("rounding_mode", "trunc"));
            refused("lcm", lowest, Tensor.of(new long[] {-1}));
            refused("remainder", lowest, 0);
            refused("align_tensors", List.of());
            refused("align_to.ellipsis_idx", NC, List.of("N", "N"), 1);
            refused("flatten", Tensor.scalar(1f), -1, -1, "all");
            refused("native_batch_norm", VALUES, null, null, null, null, false, 0.1, 1e-5);
            refused("batch_norm_update_stats", VALUES, empty, empty, 0.1);
            refused("gru_cell", VALUES, VALUES, VALUES, VALUES);
            refused("lu_unpack", VALUES, Tensor.zeros(DType.INT32, 0));
            refused("range.step", 2, -2, -0.5, keyword("dtype", DType.INT8));
            refused("reflection_pad3d", VALUES.reshape(1, 1, 1, 2, 3), List.of());
            refused("sparse_csr_tensor", indices, indices, Tensor.of(new float[] {1}), List.of(1, 3));
            assertThat(Aten.call("div", lowest, 2, keyword("rounding_mode", "trunc"))
                            .tensor())
                    .isEqualTo(Tensor.of(new long[] {Long.MIN_VALUE / 2}));
        }

        private static void refused(String operator, Object... arguments) {
            assertThatExceptionOfType(RuntimeException.class)
                    .as(operator)
                    .isThrownBy(() -> Aten.results(operator, arguments))
                    .isInstanceOfAny(IllegalArgumentException.class, TenonException.class);
        }
    }

    /** One round in ten fails, and another runs with names off. */
    static final class Repeated {
        public static void main(String[] arguments) {
            NamedTensor clashing = NamedTensor.of(VALUES, "C", "N");
            LeakCheck.assertFlat("named operators", Soak.rounds(30_000, 1_000_000), round -> {
                try (NamesMode mode = round % 10 == 1 ? NamesMode.disabled() : NamesMode.enabled()) {
                    if (round % 10 == 0) {
                        assertThatExceptionOfType(TenonException.class).isThrownBy(() -> NC.add(clashing));
                    } else {
                        assertThat(Aten.call("sum", NC.add(NC), 1).tensor().getFloat(1))
                                .isEqualTo(30);
                    }
                }
            });
        }
    }
}
