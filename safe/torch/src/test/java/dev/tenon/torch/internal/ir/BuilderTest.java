package dev.tenon.torch.internal.ir;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.Tensor;
import dev.tenon.torch.internal.boxed.Routine;
import dev.tenon.torch.internal.boxed.StackWriter;
import dev.tenon.torch.internal.boxed.TorchType;
import java.util.List;
import org.junit.jupiter.api.Test;

class BuilderTest {
    @Test
    void aBuiltGraphRunsAfterItIsClosed() {
        Routine routine;
        try (Graph graph = Graph.create()) {
            Value x = graph.block().addInput(TorchType.TENSOR);
            Builder build = Builder.atEndOf(graph.block());
            Value length = build.call("aten::__getitem__.t", build.call("aten::size", x), 0L);
            build.when(build.call("aten::eq.int", length, 0L), side -> side.raise("x is empty"));
            Value sum = build.call("aten::add.Tensor", x, Tensor.scalar(10f));
            Value column = build.call("aten::view", sum, List.of(length, 1L));
            build.unpack(build.call("aten::unbind.int", column), 2).forEach(graph.block()::addOutput);
            routine = graph.compile();
        }

        try (routine) {
            assertThat(run(routine, Tensor.of(new float[] {1, 2})))
                    .containsExactly(Tensor.of(new float[] {11}), Tensor.of(new float[] {12}));
            assertThatThrownBy(() -> run(routine, Tensor.of(new float[0]))).hasMessage("x is empty");
        }
    }

    private static List<Object> run(Routine routine, Tensor input) {
        return routine.call(new StackWriter(1).add(input), 0, 1).values();
    }
}
