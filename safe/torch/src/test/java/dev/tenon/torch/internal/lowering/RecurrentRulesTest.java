package dev.tenon.torch.internal.lowering;

import static dev.tenon.torch.internal.lowering.LoweredGraph.createRandom;

import dev.tenon.Tensor;
import dev.tenon.torch.internal.boxed.Operator;
import dev.tenon.torch.internal.ir.Value;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@EnabledIf("dev.tenon.executor.Executor#isSupported")
class RecurrentRulesTest {
    private static final long INPUT_WIDTH = 7;
    private static final long STATE_WIDTH = 10;

    @ParameterizedTest
    @CsvSource({
        // operator, gates, layers, directions, biases, batch first
        "lstm, 4, 1, 1, true, true",
        "lstm, 4, 2, 2, true, false",
        "lstm, 4, 2, 1, false, true",
        "gru, 3, 1, 1, false, false",
        "gru, 3, 2, 2, true, true"
    })
    void everyOutputAndFinalStateMatchesLibtorch(
            String name, long gateCount, long layerCount, long directionCount, boolean hasBiases, boolean batchFirst) {
        List<Tensor> parameters = new ArrayList<>();
        for (long cell = 0; cell < layerCount * directionCount; cell++) {
            long inputWidth = cell < directionCount ? INPUT_WIDTH : directionCount * STATE_WIDTH;
            double deviation = 0.3 + 0.01 * cell;
            parameters.add(createRandom(deviation, gateCount * STATE_WIDTH, inputWidth));
            parameters.add(createRandom(deviation + 0.1, gateCount * STATE_WIDTH, STATE_WIDTH));
            if (hasBiases) {
                parameters.add(createRandom(deviation, gateCount * STATE_WIDTH));
                parameters.add(createRandom(deviation + 0.1, gateCount * STATE_WIDTH));
            }
        }
        LoweredGraph graph = new LoweredGraph((build, inputs) -> {
            Object state = name.equals("lstm") ? inputs.subList(1, 3) : inputs.get(1);
            List<Value> results = build.node(
                            Operator.named("aten::" + name + ".input"),
                            List.of(
                                    inputs.get(0),
                                    state,
                                    parameters,
                                    hasBiases,
                                    layerCount,
                                    0.0,
                                    false,
                                    directionCount == 2,
                                    batchFirst))
                    .outputs();
            return build.call(
                    "aten::cat",
                    results.stream()
                            .map(result -> build.call("aten::flatten.using_ints", result))
                            .toList());
        });
        for (long rowCount : new long[] {1, 3}) {
            graph.assertRunsOnExecutor(
                    name,
                    batchFirst ? createRandom(1, rowCount, 5, INPUT_WIDTH) : createRandom(1, 5, rowCount, INPUT_WIDTH),
                    createRandom(0.5, layerCount * directionCount, rowCount, STATE_WIDTH),
                    createRandom(0.7, layerCount * directionCount, rowCount, STATE_WIDTH));
        }
    }
}
