package dev.tenon.tensorflow.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.TextFormat;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.tensorflow.proto.GraphDef;

class SessionCallTest {
    private static final String GRAPH = """
            node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
            node { name: "y" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
            node { name: "text" op: "Placeholder" attr { key: "dtype" value { type: DT_STRING } } }
            node { name: "sum" op: "AddV2" input: "x" input: "y" attr { key: "T" value { type: DT_FLOAT } } }
            node { name: "upper" op: "StringUpper" input: "text" }
            """;

    private static NativeGraph graph;
    private static NativeSession session;

    @BeforeAll
    static void open() throws TextFormat.ParseException {
        TensorFlowRuntime.ensureLoaded();
        graph = NativeGraph.of(TextFormat.parse(GRAPH, GraphDef.class));
        session = new NativeSession(graph, SessionConfigs.runOnce());
    }

    @AfterAll
    static void close() {
        session.close();
        graph.close();
    }

    @Test
    void runsNumbersAndStringsTogether() {
        SessionCall call =
                session.call(List.of("x", "text:0", "y"), Map.of(), List.of("upper", "sum:0"), List.of("sum"));
        Tensor[] inputs = {
            Tensor.of(new float[] {1, 2}), Tensor.of(new String[] {"", "a\0b", "x".repeat(99)}), Tensor.scalar(10f)
        };

        assertThat(call.run(inputs, 1))
                .containsExactly(Tensor.of(new String[] {"", "A\0B", "X".repeat(99)}), Tensor.of(new float[] {11, 12}));
    }

    @Test
    void aFailureStartsWithItsCause() {
        SessionCall call = session.call(List.of("x", "y"), Map.of(), List.of("sum"), List.of());
        Tensor[] inputs = {Tensor.of(new float[2]), Tensor.of(new float[3])};

        assertThatThrownBy(() -> call.run(inputs, 0))
                .isInstanceOf(TenonException.class)
                .hasMessageStartingWith("Incompatible shapes: [2] vs. [3]");
    }

    @Test
    void refusesAnOutputThatTheNodeLacks() {
        assertThatThrownBy(() -> session.call(List.of(), Map.of(), List.of("sum:1"), List.of()))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("'sum:1'");
    }
}
